// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "analysis/memory.h"

void memory_add_run(struct item *item, enum side_name side,
		    const struct footprint *footprint)
{
	const double figures[NR_METRICS] = {
		[METRIC_NODES_ALLOCATED] =
			footprint->nodes_allocated ?
				(double)footprint->nodes_allocated :
				NAN,
		[METRIC_LIVE_NODES] = (double)footprint->live_nodes,
		[METRIC_LIVE_BYTES] = (double)footprint->live_bytes,
		[METRIC_LEAF_FILL] = footprint_fill_percent(footprint),
		[METRIC_HEIGHT] = (double)footprint->height,
	};

	for_each_memory_metric(metric)
		if (!isnan(figures[metric]))
			sample_add(&item->results[metric].runs[side],
				   figures[metric]);
}

static bool varies(const struct sample *runs)
{
	return runs->count && sample_lowest(runs) != sample_highest(runs);
}

static bool are_equal(const struct sample *a, const struct sample *b)
{
	for (size_t i = 0; i < MIN(a->count, b->count); i++)
		if (a->values[i] != b->values[i])
			return false;
	return a->count == b->count;
}

/* A sum of equal values, divided by their number, may be rounded to another. */
static double mean_of(const struct sample *runs)
{
	return varies(runs) || !runs->count ? sample_mean(runs) :
					      sample_lowest(runs);
}

static bool sweep_same_layouts(const struct comparison *cmp)
{
	const struct sweep *base = &cmp->sides[BASE].sweep,
			   *new = &cmp->sides[NEW].sweep;

	if (base->count < 2 || base->count != new->count)
		return false;
	for (size_t i = 0; i < base->count; i++)
		if (base->layouts[i].padding != new->layouts[i].padding ||
		    base->layouts[i].runs != new->layouts[i].runs)
			return false;
	return true;
}

/* Whether the difference of the means owes nothing to which runs each side has. */
static bool is_exact(const struct comparison *cmp, const struct result *result)
{
	const struct sample *base = &result->runs[BASE],
			    *new = &result->runs[NEW];

	if ((!varies(base) && !varies(new)) || are_equal(base, new))
		return true;
	return base->count == cmp->sides[BASE].runs &&
	       new->count == cmp->sides[NEW].runs &&
	       base->count == new->count &&
	       (sides_share_their_runs(cmp) || sweep_same_layouts(cmp));
}

static void judge(const struct comparison *cmp, struct result *result)
{
	const struct sample *base = &result->runs[BASE],
			    *new = &result->runs[NEW];
	double before = result->medians[BASE];
	double rise = result->medians[NEW] - before, least = rise, most = rise;

	if (!is_exact(cmp, result)) {
		least = sample_lowest(new) - sample_highest(base);
		most = sample_highest(new) - sample_lowest(base);
	}
	if (least > 0)
		result->verdict = VERDICT_HIGHER;
	else if (most < 0)
		result->verdict = VERDICT_LOWER;
	else if (least == most)
		result->verdict = VERDICT_SAME;
	if (before > 0) {
		result->change = 100 * rise / before;
		result->low = fmax(100 * least / before, -100);
		result->high = 100 * most / before;
	} else if (rise == 0) {
		result->change = 0;
	}
}

void memory_judge(struct comparison *cmp)
{
	for_each_item_of(cmp, ITEM_MEMORY, item) {
		for_each_memory_metric(metric) {
			struct result *result = &item->results[metric];
			/* More work allocates more, and the set-up's part is not known. */
			bool is_of_unequal_work =
				metric == METRIC_NODES_ALLOCATED &&
				cmp->work.unit != PER_RUN;

			for (int side = 0; side < NR_SIDES; side++)
				result->medians[side] =
					mean_of(&result->runs[side]);
			if (result->runs[BASE].count &&
			    result->runs[NEW].count && !is_of_unequal_work)
				judge(cmp, result);
		}
	}
}

bool memory_moved(const struct item *item)
{
	for_each_memory_metric(metric)
		if (surely_moved(&item->results[metric]))
			return true;
	return false;
}

bool memory_varies(const struct item *item)
{
	for_each_memory_metric(metric)
		for_each_in(runs, item->results[metric].runs, NR_SIDES)
			if (varies(runs))
				return true;
	return false;
}

bool memory_rose_above(const struct item *item, double percent)
{
	const double *bytes = item->results[METRIC_LIVE_BYTES].medians,
		     *nodes = item->results[METRIC_LIVE_NODES].medians;
	double rise = bytes[NEW] - bytes[BASE];

	return 100 * rise > percent * bytes[BASE] &&
	       rise * nodes[NEW] > FEW_NODES * bytes[NEW];
}
