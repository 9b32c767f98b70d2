// SPDX-License-Identifier: GPL-2.0-only
/* The sentences on which layouts of a sweep stand out. */
#include <math.h>

#include "analysis/odd_layouts.h"
#include "view/text/layouts.h"
#include "view/text/verdicts.h"
#include "view/words.h"

#define MOST_LISTED 8

/* The layouts that are odd in one way. */
struct odd_group {
	size_t count;
	const char *paddings; /* "3, 10, 17" */
	const struct layout_figures *oddest;
};

static double distance(const struct sweep *sweep,
		       const struct layout_figures *layout,
		       const struct layout_figures *usual)
{
	return fabs(
		log(layout_cost(sweep, layout) / layout_cost(sweep, usual)));
}

static struct odd_group find_group(const struct sweep *sweep,
				   const struct layout_figures *usual,
				   enum oddness oddness)
{
	struct odd_group group = { .paddings = "" };

	for_each_layout(sweep, layout) {
		if (layout_oddness(sweep, layout, usual) != oddness)
			continue;
		if (++group.count <= MOST_LISTED)
			phrase_append(&group.paddings, ", ",
				      phrase("%lld",
					     (long long)layout->padding));
		if (!group.oddest ||
		    distance(sweep, layout, usual) >
			    distance(sweep, group.oddest, usual))
			group.oddest = layout;
	}
	if (group.count > MOST_LISTED)
		phrase_append(&group.paddings, " ", "and more");
	return group;
}

/* "costs 1.9 times the usual (19800 against 10400 instructions)" */
static const char *cost_against_usual(const struct sweep *sweep,
				      enum clock_kind clock,
				      const struct layout_figures *layout,
				      const struct layout_figures *usual)
{
	const char *unit = clock == CLOCK_KIND_INSTRUCTIONS ? " instructions" :
							      "";

	if (sweep->metric == METRIC_OWN_RATE)
		unit = " operations a second";
	return phrase("costs %.2f times the usual (%s against %s%s)",
		      layout_cost(sweep, layout) / layout_cost(sweep, usual),
		      layout_figure_text(sweep, clock, layout),
		      layout_figure_text(sweep, clock, usual), unit);
}

/* "spanning (64% of its stores, against 0%)" */
static const char *paths_favoured(const struct layout_figures *layout,
				  const struct layout_figures *usual)
{
	const char *paths = "";

	for (int path = 0; path < MAX_PATHS; path++)
		if (layout_favours(layout, usual, path))
			phrase_append(&paths, " and ",
				      phrase("%s (%.0f%%%s against %.0f%%)",
					     swept_operation->paths[path].name,
					     100 * layout_share(layout, path),
					     *paths ? "" : " of its stores,",
					     100 * layout_share(usual, path)));
	return *paths ? paths : "other paths";
}

static const char *describe_group(const struct sweep *sweep,
				  enum clock_kind clock,
				  const struct layout_figures *usual,
				  enum oddness oddness)
{
	struct odd_group group = find_group(sweep, usual, oddness);
	const char *cost;

	if (!group.count)
		return "";
	cost = phrase("Layout %lld %s", (long long)group.oddest->padding,
		      cost_against_usual(sweep, clock, group.oddest, usual));
	if (oddness == LAYOUT_UNEXPLAINED)
		return phrase(
			"%s with the usual paths, so that may be noise%s.",
			cost,
			group.count > 1 ?
				phrase(", as may %zu more", group.count - 1) :
				"");
	return phrase("%zu of %zu layouts %s %s: %s. %s, as it takes %s.",
		      group.count, sweep->count,
		      group.count == 1 ? "is" : "are",
		      oddness == LAYOUT_SLOW ? "slow" : "fast", group.paddings,
		      cost, paths_favoured(group.oddest, usual));
}

const char *sweep_finding(const struct sweep *sweep, enum clock_kind clock)
{
	const struct layout_figures *usual = usual_layout(sweep);
	const char *text = "";

	if (sweep_varied_nothing(sweep))
		append_sentences(
			&text,
			"This sweep varied nothing: every layout took the same paths, apart from the padding's own stores. Either the workload does not depend on its layout, or it needs more layouts to show it.");
	append_sentences(&text,
			 describe_group(sweep, clock, usual, LAYOUT_SLOW));
	append_sentences(&text,
			 describe_group(sweep, clock, usual, LAYOUT_FAST));
	if (!*text)
		append_sentences(
			&text,
			"The layouts differ in their paths, but that makes none stand out in its cost.");
	append_sentences(&text, describe_group(sweep, clock, usual,
					       LAYOUT_UNEXPLAINED));
	return text;
}
