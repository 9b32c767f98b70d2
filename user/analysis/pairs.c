// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/pairs.h"

#define LEAST_LAYOUTS 3
/* The room for noise, in standard errors. Several figures get it, and no correction. */
#define STANDARD_ERRORS 3
/* A layout is far out if it changed by this much more than the median one did, */
#define FAR_CHANGE 0.1
/* and by so many times what the others typically did. */
#define FAR_DEVIATIONS 10
/* Fewer layouts do not show what is typical. */
#define LEAST_LAYOUTS_FOR_FAR 6

bool sweeps_are_paired(const struct comparison *cmp)
{
	const struct sweep *base = &cmp->sides[BASE].sweep,
			   *new = &cmp->sides[NEW].sweep;

	if (base->count < LEAST_LAYOUTS || base->count != new->count ||
	    cmp->sides[BASE].allocator)
		return false;
	for (size_t i = 0; i < base->count; i++)
		if (base->layouts[i].padding != new->layouts[i].padding)
			return false;
	return true;
}

/* Then each layout's cost is a median, which no single run can move. */
static bool each_layout_is_repeated(const struct comparison *cmp)
{
	for_each_in(side, cmp->sides, NR_SIDES)
		for_each_layout(&side->sweep, layout)
			if (layout->runs < STEADY_RUNS)
				return false;
	return true;
}

static double median_distance(const struct sample *sample, double from)
{
	struct sample distances = {};
	double median;

	for_each_in(value, sample->values, sample->count)
		sample_add(&distances, fabs(*value - from));
	sample_sort(&distances);
	median = sample_median(&distances);
	free(distances.values);
	return median;
}

/*
 * A layout that takes other paths can double its cost, and that is no noise. Only the
 * instruction clock is quiet enough to take every far layout for such a one.
 */
static void drop_far_layouts(struct sample *changes)
{
	double median, far;
	size_t kept = 0;

	sample_sort(changes);
	median = sample_median(changes);
	far = fmax(FAR_CHANGE,
		   FAR_DEVIATIONS * median_distance(changes, median));
	for_each_in(change, changes->values, changes->count)
		if (fabs(*change - median) <= far)
			changes->values[kept++] = *change;
	changes->count = kept;
}

/* By how much chance may have moved the mean, in percent of the base's. */
static double room_for_noise(const struct comparison *cmp,
			     const struct sample costs[NR_SIDES])
{
	double base_mean = sample_mean(&costs[BASE]), variance;
	size_t count = costs[BASE].count;
	struct sample changes = {};

	for (size_t i = 0; i < count; i++)
		sample_add(&changes,
			   (costs[NEW].values[i] - costs[BASE].values[i]) /
				   base_mean);
	if (cmp->sides[BASE].clock == CLOCK_KIND_INSTRUCTIONS &&
	    count >= LEAST_LAYOUTS_FOR_FAR)
		drop_far_layouts(&changes);
	variance = sample_variance_of_few(&changes);
	free(changes.values);
	return 100 * STANDARD_ERRORS * sqrt(variance / (double)count);
}

static void leave_each_out(const struct comparison *cmp,
			   const struct sample costs[NR_SIDES],
			   struct paired_change *paired)
{
	double count = (double)costs[BASE].count, whole = paired->least;
	double furthest = -1;

	for (size_t i = 0; i < costs[BASE].count; i++) {
		double base =
			count * paired->means[BASE] - costs[BASE].values[i];
		double new = count * paired->means[NEW] - costs[NEW].values[i];
		double change = 100 * (new / base - 1);

		paired->least = fmin(paired->least, change);
		paired->most = fmax(paired->most, change);
		if (fabs(change - whole) > furthest) {
			furthest = fabs(change - whole);
			paired->without_weightiest = change;
			paired->weightiest =
				cmp->sides[BASE].sweep.layouts[i].padding;
		}
	}
}

struct paired_change pairs_compare(const struct comparison *cmp,
				   const struct sample costs[NR_SIDES])
{
	struct paired_change paired = { .means = { sample_mean(&costs[BASE]),
						   sample_mean(&costs[NEW]) } };
	double change = 100 * (paired.means[NEW] / paired.means[BASE] - 1);
	double room = room_for_noise(cmp, costs);
	size_t up = 0, down = 0;

	for (size_t i = 0; i < costs[BASE].count; i++) {
		up += costs[NEW].values[i] > costs[BASE].values[i];
		down += costs[NEW].values[i] < costs[BASE].values[i];
	}
	paired.p = (up > down) == (change > 0) ? sign_test(up, down) : 1;
	paired.least = paired.most = change;
	if (!each_layout_is_repeated(cmp))
		leave_each_out(cmp, costs, &paired);
	paired.low = fmax(paired.least - room, -100);
	paired.high = paired.most + room;
	return paired;
}

/* A rate falls as its cost rises, so the ends of its ranges change places. */
static void set_range(enum metric metric, double from, double to, double *low,
		      double *high)
{
	from = metric_cost_change(metric, from);
	to = metric_cost_change(metric, to);
	*low = fmin(from, to);
	*high = fmax(from, to);
}

static void set_result(struct result *result, enum metric metric,
		       const struct paired_change *paired)
{
	for (int side = 0; side < NR_SIDES; side++)
		result->medians[side] =
			metric_cost(metric, paired->means[side]);
	result->change =
		100 * (result->medians[NEW] / result->medians[BASE] - 1);
	set_range(metric, paired->least, paired->most, &result->least,
		  &result->most);
	set_range(metric, paired->low, paired->high, &result->low,
		  &result->high);
	result->p = paired->p;
	result->weightiest = paired->weightiest;
	result->without_weightiest =
		metric_cost_change(metric, paired->without_weightiest);
	result->by_layout = true;
}

static void describe(struct comparison *cmp, struct item *item,
		     enum metric metric)
{
	struct sample costs[NR_SIDES] = {};

	for (int side = 0; side < NR_SIDES; side++)
		for_each_layout(&cmp->sides[side].sweep, layout)
			sample_add(&costs[side], layout->costs[metric]);
	if (!isnan(item->results[metric].p) && sample_mean(&costs[BASE]) > 0 &&
	    sample_mean(&costs[NEW]) > 0) {
		struct paired_change paired = pairs_compare(cmp, costs);

		set_result(&item->results[metric], metric, &paired);
	}
	free(costs[BASE].values);
	free(costs[NEW].values);
}

void pairs_describe(struct comparison *cmp)
{
	if (!sweeps_are_paired(cmp))
		return;
	for_each_workload_metric(metric)
		describe(cmp, cmp->workload, metric);
	describe(cmp, comparison_total(cmp, swept_operation), METRIC_TOTAL);
}
