// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/pairs.h"

#define LEAST_LAYOUTS 3

static bool are_paired(const struct comparison *cmp)
{
	const struct sweep *base = &cmp->sides[BASE].sweep,
			   *new = &cmp->sides[NEW].sweep;

	if (base->count < LEAST_LAYOUTS || base->count != new->count ||
	    cmp->sides[BASE].engine || cmp->sides[BASE].allocator)
		return false;
	for (size_t i = 0; i < base->count; i++)
		if (base->layouts[i].padding != new->layouts[i].padding)
			return false;
	return true;
}

static double time_of(const struct layout_figures *layout, enum metric metric)
{
	return metric == METRIC_TOTAL ? layout->total_ns : layout->cost_ns;
}

static void describe(struct comparison *cmp, struct item *item,
		     enum metric metric)
{
	struct result *result = &item->results[metric];
	size_t count = cmp->sides[BASE].sweep.count, up = 0, down = 0;
	double means[NR_SIDES] = {};

	for (size_t i = 0; i < count; i++) {
		double base = time_of(&cmp->sides[BASE].sweep.layouts[i],
				      metric),
		       new = time_of(&cmp->sides[NEW].sweep.layouts[i], metric);

		means[BASE] += base / (double)count;
		means[NEW] += new / (double)count;
		up += new > base;
		down += new < base;
	}
	if (isnan(result->p) || !(means[BASE] > 0 && means[NEW] > 0))
		return;
	for (int side = 0; side < NR_SIDES; side++)
		result->medians[side] =
			metric == METRIC_RATE ? 1e9 / means[side] : means[side];
	result->change =
		100 * (result->medians[NEW] / result->medians[BASE] - 1);
	result->low = result->high = NAN;
	result->p = (up > down) == (means[NEW] > means[BASE]) ?
			    sign_test(up, down) :
			    1;
	result->by_layout = true;
}

void pairs_describe(struct comparison *cmp)
{
	if (!are_paired(cmp))
		return;
	describe(cmp, cmp->workload, METRIC_ELAPSED);
	describe(cmp, cmp->workload, METRIC_RATE);
	describe(cmp, comparison_total(cmp, swept_operation), METRIC_TOTAL);
}
