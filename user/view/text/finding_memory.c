// SPDX-License-Identifier: GPL-2.0-only
/* What a comparison says of the trees' memory. */

#include <math.h>

#include "analysis/memory.h"
#include "view/text/comparison.h"

const char *memory_figure_text(enum metric metric, double value)
{
	if (isnan(value))
		return metric == METRIC_LEAF_FILL ? "-" : "not recorded";
	if (metric == METRIC_LEAF_FILL)
		return phrase("%.1f%%", value);
	/* A mean over runs that differ. */
	if (value < 1000 && value != round(value))
		return phrase("%.2f", value);
	return short_count_text((uint64_t)round(value), 12);
}

static const char *from_and_to(const struct item *item, enum metric metric)
{
	const double *figures = item->results[metric].medians;

	return phrase("from %s to %s",
		      memory_figure_text(metric, figures[BASE]),
		      memory_figure_text(metric, figures[NEW]));
}

static const char *describe_bytes(const struct item *item)
{
	const struct result *bytes = &item->results[METRIC_LIVE_BYTES];

	if (!surely_moved(bytes))
		return bytes->verdict == VERDICT_SAME ? "is the same" :
							"varies between runs";
	return phrase("%s %s bytes%s",
		      bytes->verdict == VERDICT_HIGHER ? "rose" : "fell",
		      from_and_to(item, METRIC_LIVE_BYTES),
		      isnan(bytes->change) ?
			      "" :
			      phrase(" (%s)", change_text(bytes->change)));
}

/* "leaf fill went from 81.2% to 60.0%, and height from 2 to 3"; or "". */
static const char *describe_others(const struct item *item)
{
	static const struct {
		enum metric metric;
		const char *name;
	} others[] = {
		{ METRIC_LEAF_FILL, "leaf fill" },
		{ METRIC_HEIGHT, "height" },
		{ METRIC_NODES_ALLOCATED, "nodes allocated" },
	};
	const char *list = "", *last = "";

	for_each_in(other, others, ARRAY_SIZE(others)) {
		if (!surely_moved(&item->results[other->metric]))
			continue;
		if (*last)
			phrase_append(&list, ", ", last);
		last = phrase("%s %s%s", other->name, *last ? "" : "went ",
			      from_and_to(item, other->metric));
	}
	return *list ? phrase("%s, and %s", list, last) : last;
}

const char *memory_finding(const struct comparison *cmp)
{
	const char *finding = "";

	for_each_item_of(cmp, ITEM_MEMORY, item) {
		const char *others = describe_others(item);

		if (memory_moved(item))
			append_sentences(&finding,
					 phrase("The trees' memory%s %s%s%s.",
						engine_suffix(cmp, item),
						describe_bytes(item),
						*others ? "; " : "", others));
	}
	return finding;
}
