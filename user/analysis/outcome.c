// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/outcome.h"
#include "analysis/cpu_cause.h"
#include "analysis/doubt.h"
#include "analysis/explanation.h"
#include "analysis/highlights.h"
#include "analysis/omissions.h"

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

static struct measure measure_total(const struct item *total)
{
	return (struct measure){
		.kind = MEASURE_TOTAL,
		.item = total,
		.result = &total->results[METRIC_TOTAL],
		.answer = answer_of(&total->results[METRIC_TOTAL], false),
	};
}

static struct measure measure_tree(const struct comparison *cmp)
{
	if (!cpu_is_compared(cmp))
		return (struct measure){};
	return (struct measure){
		.kind = MEASURE_TREE,
		.result = &cmp->cpu->tree->result,
		.answer = answer_of(&cmp->cpu->tree->result, false),
	};
}

/* The total that the explanation splits, unless only the tree's CPU time moved. */
static struct measure measure_part(const struct comparison *cmp,
				   const struct explanation *why)
{
	struct measure part = {}, tree = measure_tree(cmp);

	if (why->total)
		part = measure_total(why->total);
	return !measure_moved(&part) && measure_moved(&tree) ? tree : part;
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

static void add_if_exception(struct outcome *outcome, struct measure part)
{
	if (!measure_moved(&part) || part.answer == outcome->main.answer)
		return;
	for_each_in(known, outcome->exceptions, outcome->nr_exceptions)
		if (known->result == part.result)
			return;
	if (outcome->nr_exceptions < MOST_EXCEPTIONS)
		outcome->exceptions[outcome->nr_exceptions++] = part;
}

static void find_exceptions(const struct comparison *cmp,
			    struct outcome *outcome)
{
	struct measure tree = measure_tree(cmp);

	add_if_exception(outcome, outcome->other);
	for_each_item_of(cmp, ITEM_TOTAL, total)
		if (!item_is_incidental(cmp, total))
			add_if_exception(outcome, measure_total(total));
	/* The tree's time holds the stores', so once is enough to say that it moved that way. */
	for_each_in(known, outcome->exceptions, outcome->nr_exceptions)
		if (known->answer == tree.answer)
			return;
	add_if_exception(outcome, tree);
}

/* Only for a verdict on a part: the workload's own figures hold every event, seen or not. */
static void find_missing_events(const struct comparison *cmp,
				struct outcome *outcome)
{
	for_each_item_of(cmp, ITEM_TOTAL, total) {
		if (item_is_active(total) && item_lost_many(total))
			outcome->lost = total;
		if (total_is_lopsided(cmp, total) &&
		    !item_is_incidental(cmp, total))
			outcome->lopsided = total;
	}
	outcome->is_incomplete = outcome->lost || outcome->lopsided ||
				 (outcome->main.kind == MEASURE_TOTAL &&
				  total_lacks_some(cmp, outcome->main.item));
}

static bool may_be_fixed_time(const struct comparison *cmp,
			      const struct measure *main)
{
	if (main->answer != ANSWER_NO_CHANGE)
		return false;
	if (main->kind == MEASURE_PROFILE)
		return !cmp->cpu->is_for_equal_work;
	return main->kind == MEASURE_WORKLOAD && speed_may_be_hidden(cmp);
}

static struct row row_that_failed(const struct comparison *cmp)
{
	if (!cmp->gate_failed)
		return (struct row){};
	for_each_result(cmp, item, metric)
		if (&item->results[metric] == cmp->stopped_gate)
			return (struct row){ item, metric,
					     .result = cmp->stopped_gate };
	return (struct row){ .part = cmp->cpu->tree,
			     .result = cmp->stopped_gate };
}

struct outcome outcome_of(const struct comparison *cmp)
{
	struct outcome outcome = { .unlikeness = unlikeness_of(cmp),
				   .failed = row_that_failed(cmp) };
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
	if (is_of_part)
		find_missing_events(cmp, &outcome);
	find_exceptions(cmp, &outcome);
	outcome.may_be_fixed_time = may_be_fixed_time(cmp, &outcome.main);
	outcome.is_mixed =
		outcome.main.answer == ANSWER_FASTER &&
		(cmp->gate_failed || (is_of_part && outcome.nr_exceptions));
	if (outcome.main.answer == ANSWER_SLOWER)
		outcome.failed = (struct row){};
	return outcome;
}

bool measure_is_for_equal_work(const struct comparison *cmp,
			       const struct measure *measure)
{
	if (measure->item)
		return measure->kind == MEASURE_TOTAL &&
		       measure->item->is_scaled;
	return measure->kind != MEASURE_WORKLOAD && cmp->cpu->is_for_equal_work;
}

bool measure_is_tentative(const struct comparison *cmp,
			  const struct measure *measure)
{
	return (measure_moved(measure) &&
		rests_on_one_layout(measure->result)) ||
	       (cmp->work.is_doubtful &&
		measure_is_for_equal_work(cmp, measure));
}

bool profile_agrees(const struct comparison *cmp, const struct measure *measure)
{
	return measure_moved(measure) && cpu_is_compared(cmp) &&
	       answer_of(&cmp->cpu->workload->result, false) == measure->answer;
}
