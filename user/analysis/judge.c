// SPDX-License-Identifier: GPL-2.0-only
/* Gives the verdicts. */

#include <math.h>
#include <stdlib.h>

#include "analysis/cpu_time.h"
#include "analysis/doubt.h"
#include "analysis/drift.h"
#include "analysis/memory.h"
#include "analysis/pairs.h"
#include "analysis/replays.h"

/* A figure is steady if STEADY_RUNS or more of each side lie this close together. */
#define STEADY_SPREAD 0.005
#define LEAST_EVENTS 10
#define FAR_APART_SPREADS 4

static void find_medians(struct item *item, enum side_name side)
{
	sample_sort(&item->sides[side].resolution_ns);
	sample_sort(&item->sides[side].slowest_ns);
	for_each_in(result, item->results, NR_METRICS) {
		struct sample *runs = &result->runs[side];

		sample_sort(runs);
		result->medians[side] = runs->count ? sample_median(runs) : NAN;
	}
}

static void describe(struct result *result, bool comparable)
{
	const struct sample *base = &result->runs[BASE],
			    *new = &result->runs[NEW];
	double low, high, scale;

	result->change = result->low = result->high = result->p =
		result->p_holm = NAN;
	if (!comparable || !base->count || !new->count)
		return;
	result->p = mann_whitney(base, new);
	if (result->medians[BASE] == 0) {
		result->change = result->medians[NEW] == 0 ? 0 : NAN;
		return;
	}
	scale = 100 / result->medians[BASE];
	result->change = (result->medians[NEW] - result->medians[BASE]) * scale;
	if (shift_interval(base, new, &low, &high)) {
		/* A shift of larger runs can exceed the median, but nothing falls below zero. */
		result->low = fmax(low * scale, -100);
		result->high = high * scale;
	}
}

static bool counts_instructions(const struct comparison *cmp)
{
	return cmp->sides[BASE].clock == CLOCK_KIND_INSTRUCTIONS;
}

static bool is_steady(const struct comparison *cmp, const struct item *item,
		      enum metric metric)
{
	if (metrics[metric].never_repeats ||
	    (metrics[metric].depends_on_clock && !counts_instructions(cmp)))
		return false;
	for (int side = 0; side < NR_SIDES; side++) {
		const struct sample *runs = &item->results[metric].runs[side];

		if (runs->count < STEADY_RUNS ||
		    sample_highest(runs) - sample_lowest(runs) >
			    STEADY_SPREAD * sample_lowest(runs))
			return false;
	}
	return !metrics[metric].depends_on_clock || item->kind != ITEM_SERIES ||
	       !item_has_few_timed(item);
}

/* Whether the whole range of differences is too small to matter, and the medians agree. */
static bool is_close_together(const struct result *result)
{
	const struct sample *base = &result->runs[BASE],
			    *new = &result->runs[NEW];
	double widest = fmax(sample_highest(new) - sample_lowest(base),
			     sample_highest(base) - sample_lowest(new));

	return widest <= MOST_HIDDEN_CHANGE * result->medians[BASE] &&
	       fabs(result->change) <= 100 * LEAST_CHANGE;
}

static bool is_far_apart(const struct result *result)
{
	const struct sample *base = &result->runs[BASE],
			    *new = &result->runs[NEW];
	double gap = fmax(sample_lowest(new) - sample_highest(base),
			  sample_lowest(base) - sample_highest(new));

	return gap > FAR_APART_SPREADS *
			     fmax(sample_highest(base) - sample_lowest(base),
				  sample_highest(new) - sample_lowest(new));
}

/*
 * A mean that keeps its slowest events has the timer's ticks in it, and is seldom steady.
 * Nor is the speed of someone's whole program. But on the instruction clock, what makes
 * them vary cannot make a gap that dwarfs both sides' spreads, or hide a large one.
 */
static bool is_plain_from_few_runs(const struct comparison *cmp,
				   const struct item *item, enum metric metric)
{
	const struct result *result = &item->results[metric];

	if (!counts_instructions(cmp) || metrics[metric].never_repeats ||
	    (item != cmp->workload && !item_matters_from_ns(item)) ||
	    item_is_incidental(cmp, item) ||
	    MIN(result->runs[BASE].count, result->runs[NEW].count) <
		    STEADY_RUNS)
		return false;
	return is_far_apart(result) || is_close_together(result);
}

/* Whether the change is more than a few events, or a percentile's step, can make. */
static bool is_clear(const struct item *item, enum metric metric)
{
	const double *medians = item->results[metric].medians,
		     *counts = item->results[METRIC_COUNT].medians;

	if (metric == METRIC_P50)
		return llabs((long long)(bucket_of((uint64_t)medians[NEW]) -
					 bucket_of((uint64_t)medians[BASE]))) >
		       1;
	if (!metrics[metric].depends_on_clock)
		return fabs(counts[NEW] - counts[BASE]) >= LEAST_EVENTS;
	/* One refill of a slab cache moves a small total, and can recur in every run. */
	return !item_has_few_timed(item) ||
	       fabs(item->results[metric].change) > 100 * MOST_HIDDEN_CHANGE;
}

/* Steady figures need no test. Returns whether it could give a verdict. */
static bool judge_steady(struct item *item, enum metric metric)
{
	struct result *result = &item->results[metric];
	const struct sample *base = &result->runs[BASE],
			    *new = &result->runs[NEW];
	double gap = fmax(sample_lowest(new) - sample_highest(base),
			  sample_lowest(base) - sample_highest(new));

	if (gap <= LEAST_CHANGE * result->medians[BASE])
		result->verdict = VERDICT_SAME;
	else if (is_clear(item, metric))
		result->verdict = sample_lowest(new) > sample_highest(base) ?
					  VERDICT_HIGHER :
					  VERDICT_LOWER;
	else
		return false;
	if (isnan(result->low) && result->medians[BASE] > 0) {
		result->low = 100 *
			      (sample_lowest(new) - sample_highest(base)) /
			      result->medians[BASE];
		result->high = 100 *
			       (sample_highest(new) - sample_lowest(base)) /
			       result->medians[BASE];
	}
	return true;
}

/* Whether so many runs could make one of @nr_tests significant at all. */
static bool can_decide(size_t base_runs, size_t new_runs, size_t nr_tests)
{
	return mann_whitney_least(base_runs, new_runs) * (double)nr_tests <=
	       ALPHA;
}

static void judge_tested(struct result *result, size_t nr_tests)
{
	const struct sample *base = &result->runs[BASE],
			    *new = &result->runs[NEW];
	double change = result->medians[NEW] - result->medians[BASE];

	if (change == 0)
		change = sample_mean(new) - sample_mean(base);
	/* Enough runs make one event in ten thousand significant. */
	if (result->p_holm <= ALPHA &&
	    fmax(-result->low, result->high) <= 100 * LEAST_CHANGE) {
		result->verdict = VERDICT_SAME;
		return;
	}
	if (result->p_holm <= ALPHA)
		result->verdict = change > 0 ? VERDICT_HIGHER : VERDICT_LOWER;
	/* The sides do differ, if not significantly, so "same" would be wrong. */
	else if (sample_lowest(new) > sample_highest(base) ||
		 sample_lowest(base) > sample_highest(new) ||
		 result->low > 100 * LEAST_CHANGE ||
		 result->high < -100 * LEAST_CHANGE)
		result->verdict = VERDICT_UNSURE;
	else if (can_decide(base->count, new->count, nr_tests))
		result->verdict = VERDICT_SAME;
}

/*
 * A change must hold without any one layout. On the instruction clock its interval
 * then decides, and on the others the sign test, as their noise has long tails.
 */
static void judge_by_layout(struct result *result, bool on_instructions)
{
	int direction = result->change > 0 ? 1 : -1;
	double least = direction > 0 ? result->least : -result->most;
	double surely = direction > 0 ? result->low : -result->high;

	if (on_instructions ? least > 100 * LEAST_CHANGE && surely > 0 :
			      least > 0 && result->p_holm <= ALPHA)
		result->verdict = direction > 0 ? VERDICT_HIGHER :
						  VERDICT_LOWER;
	else if (fabs(result->change) <= 100 * LEAST_CHANGE)
		result->verdict = VERDICT_SAME;
}

static void describe_all(struct comparison *cmp)
{
	for_each_item(cmp, item)
		for (int side = 0; side < NR_SIDES; side++)
			find_medians(item, side);
	for_each_result(cmp, item, metric) {
		struct result *result = &item->results[metric];

		describe(result, is_comparable(cmp, item, metric));
		result->least = result->most = result->change;
	}
	pairs_describe(cmp);
	replays_describe(cmp);
}

/* A steady figure gets its verdict here, and then needs none. */
static bool needs_test(const struct comparison *cmp, struct item *item,
		       enum metric metric)
{
	const struct result *result = &item->results[metric];

	if (isnan(result->p) || !item_is_active(item))
		return false;
	if (result->by_layout)
		return !counts_instructions(cmp);
	if ((is_steady(cmp, item, metric) ||
	     is_plain_from_few_runs(cmp, item, metric)) &&
	    judge_steady(item, metric))
		return false;
	/* Each test makes all the others need more runs. */
	return !item_is_incidental(cmp, item);
}

void comparison_judge(struct comparison *cmp)
{
	double **tests = NULL;
	size_t nr_tests = 0;

	comparison_warn(cmp);
	comparison_equalise_work(cmp);
	comparison_warn_of_layouts(cmp);
	cmp->may_have_drifted = sides_may_have_drifted(cmp);
	cmp->pace_swing = pace_swing_of(cmp);
	describe_all(cmp);
	for_each_result(cmp, item, metric) {
		struct result *result = &item->results[metric];

		if (!needs_test(cmp, item, metric))
			continue;
		result->p_holm = result->p;
		*APPEND(tests, nr_tests) = &result->p_holm;
	}
	holm(tests, nr_tests);
	free(tests);
	for_each_result(cmp, item, metric) {
		struct result *result = &item->results[metric];

		if (result->by_layout)
			judge_by_layout(result, counts_instructions(cmp));
		else if (!isnan(result->p_holm) && result->by_means)
			replays_judge(item, result);
		else if (!isnan(result->p_holm))
			judge_tested(result, nr_tests);
		result->verdict = doubted_verdict(cmp, item, metric);
		allow_for_drift(cmp, result, drift_of(item, metric));
	}
	memory_judge(cmp);
	cpu_judge(cmp);
	if (sides_are_of_one_replay(cmp) ||
	    can_decide(cmp->sides[BASE].runs, cmp->sides[NEW].runs, nr_tests))
		return;
	do
		cmp->runs_needed++;
	while (!can_decide(cmp->runs_needed, cmp->runs_needed, nr_tests));
}
