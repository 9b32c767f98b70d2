// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/outcome.h"
#include "analysis/cpu_cause.h"
#include "analysis/explanation.h"
#include "analysis/highlights.h"

static enum answer answer_of(const struct result *result, bool is_rate)
{
	if (!surely_moved(result))
		return is_surely_same(result) ? ANSWER_NO_CHANGE :
						ANSWER_CANNOT_TELL;
	return (result->verdict == VERDICT_HIGHER) == is_rate ? ANSWER_FASTER :
								ANSWER_SLOWER;
}

static enum unlikeness unlikeness_of(const struct comparison *cmp)
{
	if (!cmp->same_architecture)
		return UNLIKE_ARCHITECTURES;
	if (!cmp->same_clock)
		return UNLIKE_CLOCKS;
	if (condition_differs(cmp, CONDITION_STATUS))
		return UNLIKE_STATUS;
	if (side_saw_events(cmp, BASE) != side_saw_events(cmp, NEW))
		return UNLIKE_EVENTS;
	if (cmp->work.is_doubtful && leading_metric(cmp) == METRIC_STORE_RATE)
		return UNLIKE_WORK;
	return SIDES_ALIKE;
}

static struct measure measure_whole(const struct comparison *cmp)
{
	struct measure whole = { .metric = leading_metric(cmp) };

	if (whole.metric != NR_METRICS) {
		whole.kind = MEASURE_WORKLOAD;
		whole.result = &cmp->workload->results[whole.metric];
		whole.answer =
			answer_of(whole.result, metrics[whole.metric].is_rate);
	} else if (cpu_is_compared(cmp)) {
		whole.kind = MEASURE_PROFILE;
		whole.result = &cmp->cpu->workload->result;
		/* In a fixed time, CPU time says nothing of speed. */
		if (!cpu_cause(cmp->cpu).may_be_fixed_time)
			whole.answer = answer_of(whole.result, false);
	}
	return whole;
}

/* The total that the explanation splits, unless only the tree's CPU time moved. */
static struct measure measure_part(const struct comparison *cmp,
				   const struct explanation *why)
{
	struct measure part = {};

	if (why->total) {
		part.kind = MEASURE_TOTAL;
		part.item = why->total;
		part.result = &why->total->results[METRIC_TOTAL];
		part.answer = answer_of(part.result, false);
	}
	if (measure_moved(&part) || !cpu_is_compared(cmp) ||
	    !surely_moved(&cmp->cpu->tree->result))
		return part;
	return (struct measure){
		.kind = MEASURE_TREE,
		.result = &cmp->cpu->tree->result,
		.answer = answer_of(&cmp->cpu->tree->result, false),
	};
}

/* A sure change in a part says more than a doubt about the whole, unless the part is a trifle. */
static bool part_leads(const struct comparison *cmp,
		       const struct measure *whole, const struct measure *part)
{
	if (whole->kind == MEASURE_NONE)
		return true;
	if (whole->answer != ANSWER_CANNOT_TELL || !measure_moved(part))
		return false;
	if (!cpu_is_compared(cmp))
		return true;
	return !cpu_cause(cmp->cpu).may_be_fixed_time &&
	       !(part->item && cpu_time_dwarfs(cmp->cpu, part->item));
}

/* With no overall time, the question is of the commonest events, and only a path can have moved. */
static void fall_back_on_paths(const struct comparison *cmp,
			       struct outcome *outcome)
{
	const struct item *commonest = NULL, *path;
	double most = 0;

	for_each_item_of(cmp, ITEM_TOTAL, total) {
		if (total->sides[BASE].total.count > most) {
			most = total->sides[BASE].total.count;
			commonest = total;
		}
	}
	if (!commonest)
		return;
	outcome->main =
		(struct measure){ .kind = MEASURE_TOTAL, .item = commonest };
	path = find_mean_that_moved(cmp, commonest);
	if (path)
		outcome->other = (struct measure){
			.kind = MEASURE_PATH,
			.item = path,
			.result = &path->results[METRIC_MEAN],
			.answer = answer_of(&path->results[METRIC_MEAN], false),
		};
}

struct outcome outcome_of(const struct comparison *cmp)
{
	struct outcome outcome = { .unlikeness = unlikeness_of(cmp) };
	struct measure whole, part;
	struct explanation why;
	bool is_of_part;

	if (outcome.unlikeness != SIDES_ALIKE)
		return outcome;
	whole = measure_whole(cmp);
	explain(cmp, &why);
	part = measure_part(cmp, &why);
	is_of_part = part_leads(cmp, &whole, &part);
	outcome.main = is_of_part ? part : whole;
	outcome.other = is_of_part ? whole : part;
	outcome.is_unresolved = why.unresolved;
	if (outcome.main.kind == MEASURE_NONE)
		fall_back_on_paths(cmp, &outcome);
	/* The workload's own figures hold every event, lost or not. */
	for_each_item_of(cmp, ITEM_TOTAL, total)
		if (is_of_part && item_is_active(total) &&
		    item_lost_many(total))
			outcome.lost = total;
	return outcome;
}

bool total_lacks_some(const struct item *total)
{
	for_each_in(side, total->sides, NR_SIDES)
		if (side->total.left_out > TRIFLING_SHARE * side->total.count ||
		    side->lost_ratio > 0)
			return true;
	return false;
}

bool profile_agrees(const struct comparison *cmp, const struct measure *measure)
{
	return measure_moved(measure) && cpu_is_compared(cmp) &&
	       answer_of(&cmp->cpu->workload->result, false) == measure->answer;
}
