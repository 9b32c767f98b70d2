// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/odd_layouts.h"

/* A cost stands out if it is so many times the usual one, or that is so many times it. */
#define ODD_COST 1.2
/* Of a layout's stores: so many more on a path can explain that, */
#define ODD_SHARE 0.05
/* and so many show that the padding made some difference. */
#define NOTICEABLE_SHARE 0.002
/* Padding may turn a few of a program's first stores into splits, whatever it does next. */
#define FEW_STORES 10

const struct layout_figures *usual_layout(const struct sweep *sweep)
{
	const struct layout_figures *usual = sweep->layouts;
	long least = LONG_MAX;

	for_each_layout(sweep, layout) {
		double cost = layout_cost(sweep, layout);
		long balance = 0;

		for_each_layout(sweep, other)
			balance += (layout_cost(sweep, other) > cost) -
				   (layout_cost(sweep, other) < cost);
		/* Of two in the middle, the cheaper. */
		if (!isnan(cost) && labs(2 * balance - 1) < least) {
			least = labs(2 * balance - 1);
			usual = layout;
		}
	}
	return usual;
}

static bool has_more_on_path(const struct layout_figures *layout,
			     const struct layout_figures *other, int path,
			     double by_share)
{
	double more = layout_share(layout, path) - layout_share(other, path);
	double padding = fmax(layout->padding_stores, other->padding_stores);

	return more >= by_share &&
	       more * layout_stores(layout) > padding + FEW_STORES;
}

static bool paths_differ(const struct layout_figures *layout,
			 const struct layout_figures *other, double by_share)
{
	for (int path = 0; path < MAX_PATHS; path++)
		if (has_more_on_path(layout, other, path, by_share) ||
		    has_more_on_path(other, layout, path, by_share))
			return true;
	return false;
}

bool layout_favours(const struct layout_figures *layout,
		    const struct layout_figures *other, int path)
{
	return has_more_on_path(layout, other, path, ODD_SHARE);
}

enum oddness layout_oddness(const struct sweep *sweep,
			    const struct layout_figures *layout,
			    const struct layout_figures *usual)
{
	double ratio = layout_cost(sweep, layout) / layout_cost(sweep, usual);

	if (!(fmax(ratio, 1 / ratio) >= ODD_COST))
		return LAYOUT_USUAL;
	if (!paths_differ(layout, usual, ODD_SHARE))
		return LAYOUT_UNEXPLAINED;
	return ratio > 1 ? LAYOUT_SLOW : LAYOUT_FAST;
}

bool sweep_varied_nothing(const struct sweep *sweep)
{
	for_each_layout(sweep, layout)
		if (paths_differ(layout, sweep->layouts, NOTICEABLE_SHARE))
			return false;
	return true;
}
