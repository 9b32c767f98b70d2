// SPDX-License-Identifier: GPL-2.0-only
/* A comparison's figures, as text and Markdown. */

#include <math.h>
#include <string.h>

#include "analysis/doubt.h"
#include "view/text/comparison.h"
#include "view/text/layouts.h"

/* "vma", "v6_12 maple", or "" if the sides themselves say where. */
static const char *place_of(const struct comparison *cmp,
			    const struct series_key *key)
{
	const struct op_tree *tree =
		op_tree_named(operation_named(key->op), key->tree);
	bool names_engine = !cmp->sides[BASE].engine &&
			    strcmp(key->engine, KERNEL_ENGINE) != 0;
	const char *place = "";

	if (names_engine)
		phrase_append(&place, " ", key->engine);
	if (!cmp->sides[BASE].allocator &&
	    !(names_engine && tree->title_in_engine))
		phrase_append(&place, " ", key->tree);
	return place;
}

const char *item_name(const struct comparison *cmp, const struct item *item)
{
	const char *place;

	if (item->kind == ITEM_WORKLOAD)
		return "the workload, untraced";
	if (item->kind == ITEM_TOTAL)
		return item->sum_of->title;
	place = place_of(cmp, &item->key);
	if (!*place)
		return path_name(&item->key);
	return phrase("%s (%s)", path_name(&item->key), place);
}

bool comparison_has_row(const struct comparison *cmp, const struct item *item,
			enum metric metric)
{
	const struct result *result = &item->results[metric];

	if (metrics[metric].depends_on_clock && !cmp->same_clock)
		return false;
	/* A total of nothing beside durations that were never taken says nothing. */
	if (metric == METRIC_TOTAL && !(result->medians[BASE] > 0) &&
	    !(result->medians[NEW] > 0))
		return false;
	return item_is_active(item) &&
	       (result->runs[BASE].count || result->runs[NEW].count);
}

/*
 * A median, marked ">=" as a lower bound, "~" for a loss, "*" if not all were timed,
 * and "?" if it is below the resolution.
 */
static const char *value_of(const struct comparison *cmp,
			    const struct item *item, enum metric metric,
			    enum side_name side)
{
	const struct item_side *mine = &item->sides[side];
	const struct time_total *total = &mine->total;
	double value = item->results[metric].medians[side];
	const char *duration =
		if_unresolved(duration_text(cmp->sides[side].clock, value),
			      side_is_unresolved(item, metric, side) ||
				      both_are_unresolved(item, metric));
	const char *rough = mine->lost_ratio > 0 ? "~" : "";

	if (isnan(value) && mine->unobservable)
		return "unobservable";
	if (isnan(value))
		return metric == METRIC_COUNT ? "not recorded" : "-";
	switch (metric) {
	case METRIC_SHARE:
		return phrase("%s%.1f%%", rough, value);
	case METRIC_COUNT:
	case METRIC_RATE:
		return at_least(short_count_text(llround(value), 10),
				mine->partial);
	case METRIC_TOTAL:
		return phrase("%s%s",
			      at_least(duration,
				       mine->partial || total->left_out > 0),
			      total->assumed > 0 ? "*" : "");
	case METRIC_ESTIMATE:
		return phrase("%s%s", rough, duration);
	default:
		return phrase("%s%s%s", rough, duration,
			      total->timed < total->count ? "*" : "");
	}
}

/* Whether any figure in the table has this mark. */
static bool uses_mark(const struct comparison *cmp, char mark)
{
	for_each_result(cmp, item, metric)
		for (int side = 0; side < NR_SIDES; side++)
			if (comparison_has_row(cmp, item, metric) &&
			    strchr(value_of(cmp, item, metric, side), mark))
				return true;
	return false;
}

static void print_legend(FILE *out, enum markup markup,
			 const struct comparison *cmp)
{
	const char *legend = "";

	if (uses_mark(cmp, '>'))
		phrase_append(
			&legend, " ",
			"A figure with >= is a lower bound, and shares are of the events seen.");
	else if (!cmp->same_clock)
		return;
	if (uses_mark(cmp, '~'))
		phrase_append(&legend, " ",
			      "One with ~ lacks events that were lost.");
	if (uses_mark(cmp, '*'))
		phrase_append(&legend, " ",
			      "For one with * only some events were timed.");
	if (uses_mark(cmp, '?'))
		phrase_append(
			&legend, " ",
			"One with ? rests on net durations within the probe's jitter or the clock's step; two such are not compared.");
	if (cmp->same_clock)
		phrase_append(
			&legend, " ",
			"A store's net mean here leaves out the slowest 1%. An estimate is a mean from sampling.");
	else
		phrase_append(&legend, " ", "Durations are not shown.");
	fputc('\n', out);
	print_paragraph(out, markup, "%s", legend);
}

static const char *interval_of(const struct result *result)
{
	return isnan(result->low) ? "-" :
				    phrase("%s..%s", change_text(result->low),
					   change_text(result->high));
}

void comparison_table(FILE *out, enum markup markup,
		      const struct comparison *cmp)
{
	struct table table = { out, markup, { -12, 12, 12, 7, 15, -7 }, 0 };

	table_row(&table, "medians", "base", "new", "change", "interval",
		  "verdict");
	for_each_item(cmp, item) {
		if (item_is_active(item))
			table_section(&table, item_name(cmp, item));
		for (enum metric metric = 0; metric < NR_METRICS; metric++) {
			const struct result *result = &item->results[metric];

			if (comparison_has_row(cmp, item, metric))
				table_row(&table,
					  phrase("  %s", metrics[metric].label),
					  value_of(cmp, item, metric, BASE),
					  value_of(cmp, item, metric, NEW),
					  change_text(result->change),
					  interval_of(result),
					  verdict_names[result->verdict]);
		}
	}
	table_end(&table);
	print_legend(out, markup, cmp);
}

static void print_all(FILE *out, enum markup markup,
		      const struct comparison *cmp)
{
	print_paragraph(out, markup, "%s", comparison_finding(cmp));
	fputc('\n', out);
	comparison_summary(out, markup, cmp);
	fputc('\n', out);
	comparison_table(out, markup, cmp);
	if (cmp->same_clock && cmp->sides[BASE].sweep.count > 1) {
		fputc('\n', out);
		layouts_print(out, markup, cmp->sides[BASE].clock,
			      &cmp->sides[BASE].sweep, &cmp->sides[NEW].sweep);
	}
}

void comparison_text(FILE *out, const struct comparison *cmp)
{
	print_all(out, MARKUP_MAIL, cmp);
}

void comparison_markdown(FILE *out, const struct comparison *cmp)
{
	print_all(out, MARKUP_MARKDOWN, cmp);
}
