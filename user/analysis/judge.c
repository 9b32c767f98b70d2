// SPDX-License-Identifier: GPL-2.0-only
/* Gives the verdicts. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/doubt.h"
#include "analysis/pairs.h"

/* Half of the 5% that a whole comparison may err; the rest is for the rule below. */
#define ALPHA 0.025

/* The rule for figures that repeat. */
#define STEADY_RUNS 3
#define STEADY_SPREAD 0.005
#define LEAST_EVENTS 10

static double lowest(const struct sample *runs)
{
	return runs->values[0];
}

static double highest(const struct sample *runs)
{
	return runs->values[runs->count - 1];
}

static void describe(struct result *result, bool comparable)
{
	const struct sample *base = &result->runs[BASE],
			    *new = &result->runs[NEW];
	double low, high, scale;

	result->change = result->low = result->high = result->p =
		result->p_holm = NAN;
	for (int side = 0; side < NR_SIDES; side++) {
		sample_sort(&result->runs[side]);
		result->medians[side] =
			result->runs[side].count ?
				sample_median(&result->runs[side]) :
				NAN;
	}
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

static bool is_steady(const struct comparison *cmp, const struct track *track,
		      enum metric metric)
{
	bool instructions = cmp->sides[BASE].clock == CLOCK_KIND_INSTRUCTIONS;

	if (metric_is_time(metric) && (!instructions || metric == METRIC_P99 ||
				       metric == METRIC_ESTIMATE))
		return false;
	for (int side = 0; side < NR_SIDES; side++) {
		const struct sample *runs = &track->results[metric].runs[side];

		if (runs->count < STEADY_RUNS ||
		    highest(runs) - lowest(runs) > STEADY_SPREAD * lowest(runs))
			return false;
		if (metric_is_time(metric) &&
		    track->sides[side].fewest_timed < LEAST_TIMED)
			return false;
	}
	return true;
}

/* Whether the change is more than a few events, or a percentile's step, can make. */
static bool is_clear(const struct track *track, enum metric metric)
{
	const double *medians = track->results[metric].medians,
		     *counts = track->results[METRIC_COUNT].medians;

	if (metric == METRIC_P50)
		return llabs((long long)(bucket_of((uint64_t)medians[NEW]) -
					 bucket_of((uint64_t)medians[BASE]))) >
		       1;
	return metric_is_time(metric) ||
	       fabs(counts[NEW] - counts[BASE]) >= LEAST_EVENTS;
}

/* Returns whether that settled it. */
static bool judge_steady(struct track *track, enum metric metric)
{
	struct result *result = &track->results[metric];
	const struct sample *base = &result->runs[BASE],
			    *new = &result->runs[NEW];
	double gap =
		fmax(lowest(new) - highest(base), lowest(base) - highest(new));

	if (gap <= LEAST_CHANGE * result->medians[BASE])
		result->verdict = VERDICT_SAME;
	else if (is_clear(track, metric))
		result->verdict = lowest(new) > highest(base) ? VERDICT_HIGHER :
								VERDICT_LOWER;
	else
		return false;
	if (isnan(result->low) && result->medians[BASE] > 0) {
		result->low = 100 * (lowest(new) - highest(base)) /
			      result->medians[BASE];
		result->high = 100 * (highest(new) - lowest(base)) /
			       result->medians[BASE];
	}
	return true;
}

static void judge_tested(struct result *result, size_t nr_tests)
{
	const struct sample *base = &result->runs[BASE],
			    *new = &result->runs[NEW];
	double change = result->medians[NEW] - result->medians[BASE];

	if (result->p_holm <= ALPHA)
		result->verdict =
			(change != 0 ?
				 change :
				 sample_mean(new) - sample_mean(base)) > 0 ?
				VERDICT_HIGHER :
				VERDICT_LOWER;
	/* What only ties or the correction keep from being significant is not the same. */
	else if (lowest(new) > highest(base) || lowest(base) > highest(new) ||
		 result->low > 100 * LEAST_CHANGE ||
		 result->high < -100 * LEAST_CHANGE)
		result->verdict = VERDICT_UNSURE;
	else if (mann_whitney_least(base->count, new->count) *
			 (double)nr_tests <=
		 ALPHA)
		result->verdict = VERDICT_SAME;
}

/* On the instruction clock each layout's figure repeats, and needs no test. */
static void judge_by_layout(struct result *result, bool repeats)
{
	bool moved = fabs(result->change) > 100 * LEAST_CHANGE;

	if (repeats ? moved : result->p_holm <= ALPHA)
		result->verdict = result->change > 0 ? VERDICT_HIGHER :
						       VERDICT_LOWER;
	else if (!moved)
		result->verdict = VERDICT_SAME;
}

static void warn_of(struct comparison *cmp, enum trait trait, const char *what,
		    const char *consequence)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];

	if (base->mixed[trait] || new->mixed[trait])
		*APPEND(cmp->warnings, cmp->nr_warnings) = xasprintf(
			"The runs of the %s side do not all have one %s%s.",
			base->mixed[trait] ? "base" : "new", what, consequence);
	else if (trait != TRAIT_KERNEL && trait_differs(cmp, trait))
		*APPEND(cmp->warnings, cmp->nr_warnings) = xasprintf(
			"The %s differs (%s, against %s)%s.", what,
			base->traits[trait], new->traits[trait], consequence);
}

static void warn(struct comparison *cmp)
{
	warn_of(cmp, TRAIT_CLOCK, "clock", ", so durations are not compared");
	cmp->same_clock = !cmp->nr_warnings;
	warn_of(cmp, TRAIT_SOURCE, "timing source",
		"; sources see and time different things");
	warn_of(cmp, TRAIT_WORKLOAD, "workload", "");
	warn_of(cmp, TRAIT_STATUS, "exit status",
		"; the command may not have done the same work");
	warn_of(cmp, TRAIT_MACHINE, "machine", "");
	warn_of(cmp, TRAIT_KERNEL, "kernel", "");
	for (int side = 0; side < NR_SIDES; side++)
		if (!side_saw_events(cmp, side))
			*APPEND(cmp->warnings, cmp->nr_warnings) = xasprintf(
				"The %s side saw no store and no IOVA call; check that the workload ran on it.",
				side == BASE ? "base" : "new");
	if (cmp->sides[BASE].lost || cmp->sides[NEW].lost)
		*APPEND(cmp->warnings, cmp->nr_warnings) = xasprintf(
			"Events were lost or not timed: %llu on the base side and %llu on the new; the reports say why.",
			(unsigned long long)cmp->sides[BASE].lost,
			(unsigned long long)cmp->sides[NEW].lost);
}

static void describe_all(struct comparison *cmp)
{
	for_each_result(cmp, track, metric)
		describe(&track->results[metric],
			 is_comparable(cmp, track, metric));
	pairs_describe(cmp);
}

void comparison_judge(struct comparison *cmp)
{
	bool repeats = cmp->sides[BASE].clock == CLOCK_KIND_INSTRUCTIONS;
	double **tests = NULL;
	size_t nr_tests = 0;

	warn(cmp);
	describe_all(cmp);
	for_each_result(cmp, track, metric) {
		struct result *result = &track->results[metric];

		if (isnan(result->p) || !track_is_active(track) ||
		    (result->by_layout ? repeats :
					 is_steady(cmp, track, metric) &&
						 judge_steady(track, metric)))
			continue;
		result->p_holm = result->p;
		*APPEND(tests, nr_tests) = &result->p_holm;
	}
	holm(tests, nr_tests);
	free(tests);
	for_each_result(cmp, track, metric) {
		if (track->results[metric].by_layout)
			judge_by_layout(&track->results[metric], repeats);
		else if (!isnan(track->results[metric].p_holm))
			judge_tested(&track->results[metric], nr_tests);
		track->results[metric].verdict =
			doubted_verdict(cmp, track, metric);
	}
	if (mann_whitney_least(cmp->sides[BASE].runs, cmp->sides[NEW].runs) *
		    (double)nr_tests <=
	    ALPHA)
		return;
	do
		cmp->runs_needed++;
	while (mann_whitney_least(cmp->runs_needed, cmp->runs_needed) *
		       (double)nr_tests >
	       ALPHA);
}
