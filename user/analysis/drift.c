// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/cpu_time.h"
#include "analysis/drift.h"
#include "analysis/replays.h"

#define LEAST_TURNS 3
#define BRIEF_RUN_NS 10e6

/* The first start on @side after @time, or NAN. */
static double next_start(const struct side *side, double time)
{
	double next = NAN;

	for_each_run(&side->summaries, run)
		if (run->started > time)
			next = fmin(next, run->started);
	return next;
}

/* How often the new side ran between two runs of the base. Starts are in whole seconds. */
static int count_turns(const struct side *base, const struct side *new)
{
	double time = next_start(base, 0);
	int turns = -1;

	for (; !isnan(time); turns++)
		time = next_start(base, next_start(new, time));
	return turns;
}

bool sides_may_have_drifted(const struct comparison *cmp)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];

	/* Engines and allocators take turns within each run. */
	if (base->clock == CLOCK_KIND_INSTRUCTIONS || base->engine ||
	    base->allocator)
		return false;
	if (side_is_replayed(base) || side_is_replayed(new))
		return !sides_are_of_one_replay(cmp);
	/* Runs with no date are taken to be independent. */
	if (isnan(next_start(base, 0) + next_start(new, 0)))
		return false;
	return MAX(count_turns(base, new), count_turns(new, base)) <
	       LEAST_TURNS;
}

double pace_swing_of(const struct comparison *cmp)
{
	struct sample fastest = {}, slowest = {};
	double swing = 0;

	for_each_in(side, cmp->sides, ARRAY_SIZE(cmp->sides))
		for_each_run(&side->summaries, run) {
			if (!run->pace.fastest_ns)
				continue;
			sample_add(&fastest, (double)run->pace.fastest_ns);
			sample_add(&slowest, (double)run->pace.slowest_ns);
		}
	if (fastest.count) {
		/* With 3 runs a side, one odd run moves no median, so the extremes are left out. */
		size_t left_out = fastest.count >= 2 * STEADY_RUNS;

		sample_sort(&fastest);
		sample_sort(&slowest);
		swing = slowest.values[slowest.count - 1 - left_out] /
				fastest.values[left_out] -
			1;
	}
	free(fastest.values);
	free(slowest.values);
	return 100 * swing;
}

double drift_of(const struct item *item, enum metric metric)
{
	bool is_brief = item_has_few_timed(item);

	if (!metrics[metric].depends_on_clock)
		return 0;
	if (metrics[metric].is_of_whole_run)
		is_brief = item->results[metric].medians[BASE] < BRIEF_RUN_NS;
	return is_brief ? BRIEF_DRIFT : USUAL_DRIFT;
}

static bool is_within_drift(const struct result *result, double drift,
			    double swing)
{
	double least = isnan(result->low) ? fabs(result->change) :
					    fmax(result->low, -result->high);

	/* A swing of 100% explains a rise of 100%, but a fall of only 50%. */
	if (result->change < 0)
		swing = 100 * swing / (100 + swing);
	return drift && least <= fmax(drift, swing);
}

void allow_for_drift(const struct comparison *cmp, struct result *result,
		     double drift)
{
	if (!cmp->may_have_drifted || !surely_moved(result) ||
	    !is_within_drift(result, drift, cmp->pace_swing))
		return;
	result->verdict = VERDICT_SAME;
	if (is_surely_same(result) &&
	    fabs(result->change) <= 100 * LEAST_CHANGE)
		return;
	result->verdict = VERDICT_UNSURE;
	result->may_be_drift = true;
}

bool drift_left_doubt(const struct comparison *cmp)
{
	for_each_result(cmp, item, metric)
		if (item->results[metric].may_be_drift)
			return true;
	for_each_cpu_part(cmp->cpu, part)
		if (part->result.may_be_drift)
			return true;
	return false;
}
