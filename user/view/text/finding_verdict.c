// SPDX-License-Identifier: GPL-2.0-only
/* A comparison's first sentence: slower, faster, no change, or cannot tell. */
#include <math.h>
#include <string.h>

#include "analysis/cpu_cause.h"
#include "analysis/explanation.h"
#include "analysis/outcome.h"
#include "view/text/comparison.h"
#include "view/text/verdicts.h"

/* From this rise on, in percent, a factor is easier to read. */
#define FACTOR_FROM 100

/* By what tells it from the other side. */
static const char *side_text(const struct comparison *cmp, enum side_name name)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW],
			  *side = &cmp->sides[name];

	if (side->name)
		return side->name;
	if (base->allocator != new->allocator)
		return phrase("the %s allocator", side->allocator->name);
	if (base->engine && strcmp(base->engine, new->engine) != 0)
		return phrase("engine %s", side->engine);
	if (condition_differs(cmp, CONDITION_KERNEL) &&
	    !base->mixed[CONDITION_KERNEL] && !new->mixed[CONDITION_KERNEL])
		return side->conditions[CONDITION_KERNEL];
	return name == BASE ? "the base" : "the new side";
}

/* " on 7.1 than on 7.0" */
static const char *sides_text(const struct comparison *cmp, const char *than)
{
	return phrase(" on %s %s on %s", side_text(cmp, NEW), than,
		      side_text(cmp, BASE));
}

static bool is_rate(const struct measure *measure)
{
	return measure->kind == MEASURE_WORKLOAD &&
	       metrics[measure->metric].is_rate;
}

static const char *subject_of(const struct comparison *cmp,
			      const struct measure *measure)
{
	const struct allocator *allocator = cmp->sides[BASE].allocator;

	if (measure->kind == MEASURE_TREE)
		return "the maple tree";
	if (measure->kind == MEASURE_PATH)
		return phrase("on average %s", item_name(cmp, measure->item));
	if (measure->kind != MEASURE_TOTAL)
		return "the workload";
	if (allocator && allocator == cmp->sides[NEW].allocator)
		return phrase("the %s allocator's calls", allocator->name);
	return phrase("the %s", measure->item->sum_of->events_in_full);
}

/* Only a real clock's time is called plain "time". */
static const char *quantity_of(const struct comparison *cmp,
			       const struct measure *measure)
{
	enum clock_kind clock = cmp->sides[BASE].clock;
	bool is_cpu_time = measure->kind == MEASURE_WORKLOAD ?
				   measure->metric == METRIC_CPU :
				   !measure->item;

	if (is_rate(measure))
		return phrase(
			"%s %s",
			measure->metric == METRIC_STORE_RATE ? "stores" :
							       "operations",
			clock == CLOCK_KIND_NATIVE ? "a second" :
						     "an emulated second");
	if (clock == CLOCK_KIND_INSTRUCTIONS)
		return "instructions";
	return phrase("%s%s", clock == CLOCK_KIND_NATIVE ? "" : "emulated ",
		      is_cpu_time ? "CPU time" : "time");
}

static const char *verb_of(const struct measure *measure)
{
	if (is_rate(measure))
		return "makes";
	return measure->kind == MEASURE_TOTAL ? "take" : "takes";
}

static bool is_for_equal_work(const struct comparison *cmp,
			      const struct measure *measure)
{
	if (measure->item)
		return measure->kind == MEASURE_TOTAL &&
		       measure->item->is_scaled;
	return measure->kind != MEASURE_WORKLOAD && cmp->cpu->is_for_equal_work;
}

/* "the stores take 5.4% more time", of a measure that moved or surely did not. */
static const char *claim_text(const struct comparison *cmp,
			      const struct measure *measure, bool names_sides)
{
	bool is_countable = is_rate(measure) ||
			    cmp->sides[BASE].clock == CLOCK_KIND_INSTRUCTIONS;
	const char *as_much = is_countable ? "as many" : "as much";
	const char *less = is_countable ? "fewer" : "less";
	double change = measure->result->change;
	const char *amount, *than = "than";

	if (!measure_moved(measure)) {
		amount = as_much;
		than = "as";
	} else if (!isfinite(change)) {
		amount = measure->result->verdict == VERDICT_HIGHER ? "more" :
								      less;
	} else if (change >= FACTOR_FROM) {
		amount = phrase("%.1f times %s", 1 + change / 100, as_much);
		than = "as";
	} else {
		amount = phrase("%.1f%% %s", fabs(change),
				change > 0 ? "more" : less);
	}
	return phrase("%s%s %s %s %s%s%s", subject_of(cmp, measure),
		      measure->kind == MEASURE_TOTAL &&
				      total_lacks_some(measure->item) ?
			      " that were measured" :
			      "",
		      verb_of(measure), amount, quantity_of(cmp, measure),
		      is_for_equal_work(cmp, measure) ? " for equal work" : "",
		      names_sides ? sides_text(cmp, than) : "");
}

static const char *where_in_total(const struct comparison *cmp,
				  const struct measure *measure)
{
	bool is_slower = measure->answer == ANSWER_SLOWER;
	struct explanation why;

	if (!explain(cmp, &why) || !largest_part_is_sure(cmp, &why) ||
	    (why.parts[why.largest] > 0) != is_slower)
		return "";
	if (why.largest == PART_VOLUME)
		return phrase(", mainly as there are %s of them",
			      is_slower ? "more" : "fewer");
	if (why.largest == PART_MIX)
		return ", mainly as they take other paths";
	return phrase(", above all in %s",
		      item_name(cmp, why.blamed[PART_SPEED]));
}

static const char *where_in_workload(const struct comparison *cmp,
				     const struct measure *measure)
{
	if (!profile_agrees(cmp, measure))
		return "";
	switch (cpu_cause(cmp->cpu).place) {
	case PLACE_TREE:
		return ", and the change is mostly in the maple tree";
	case PLACE_PARTLY_TREE:
		return ", and the change is at least partly in the maple tree";
	case PLACE_MOSTLY_OUTSIDE:
		return ", and the change is mostly outside the maple tree";
	case PLACE_OUTSIDE:
		return ", and the change is outside the maple tree";
	default:
		return "";
	}
}

/* "; the stores take 5.4% more time", if that part moved. */
static const char *part_text(const struct comparison *cmp, const char *lead,
			     const struct measure *part)
{
	return measure_moved(part) ?
		       phrase("%s%s", lead, claim_text(cmp, part, false)) :
		       "";
}

static const char *describe_change(const struct comparison *cmp,
				   const struct outcome *outcome)
{
	const struct measure *main = &outcome->main;
	const char *where = "", *whole = "";

	if (main->kind == MEASURE_WORKLOAD || main->kind == MEASURE_PROFILE) {
		where = where_in_workload(cmp, main);
		if (!*where)
			where = part_text(cmp, "; ", &outcome->other);
	} else {
		if (main->kind == MEASURE_TOTAL)
			where = where_in_total(cmp, main);
		if (outcome->other.kind != MEASURE_NONE)
			whole = "; the effect on the whole workload is not sure";
	}
	return phrase("%s: %s%s%s",
		      main->answer == ANSWER_SLOWER ? "Slower" : "Faster",
		      claim_text(cmp, main, true), where, whole);
}

static const char *describe_no_change(const struct comparison *cmp,
				      const struct outcome *outcome)
{
	const struct result *result = outcome->main.result;
	double within = fmax(fmax(-result->low, result->high),
			     fmax(fabs(result->change), 100 * LEAST_CHANGE));

	return phrase("No change overall: %s, to within %.0f%%%s",
		      claim_text(cmp, &outcome->main, true), ceil(within),
		      part_text(cmp, "; but ", &outcome->other));
}

static const char *loss_text(const struct item *total)
{
	return phrase("too many %s were lost to compare their time",
		      total->sum_of->events_in_full);
}

static const char *reason_for_doubt(const struct comparison *cmp,
				    const struct outcome *outcome)
{
	static const char *const reasons[] = {
		[UNLIKE_ARCHITECTURES] = "the architectures differ",
		[UNLIKE_CLOCKS] = "the clocks differ",
		[UNLIKE_STATUS] = "the command's exit status differs",
		[UNLIKE_EVENTS] = "one side saw no store and no IOVA call",
		[UNLIKE_WORK] = "they may not have done the same work",
	};
	const struct result *result = outcome->main.result;
	const char *quantity;

	if (outcome->unlikeness != SIDES_ALIKE)
		return reasons[outcome->unlikeness];
	if (!result && outcome->lost)
		return loss_text(outcome->lost);
	if (outcome->is_unresolved && outcome->main.kind == MEASURE_TOTAL)
		return "their durations are too short to resolve";
	if (!result)
		return "no overall time can be compared";
	if (outcome->main.kind == MEASURE_PROFILE &&
	    cpu_cause(cmp->cpu).may_be_fixed_time)
		return "it may run for a fixed time";
	quantity = quantity_of(cmp, &outcome->main);
	if (result->low < 0 && result->high > 0)
		return phrase("the change in %s may be anything from %s",
			      quantity, interval_text(result));
	return phrase("the change in %s reads %s, but is not sure", quantity,
		      change_text(result->change));
}

static const char *describe_doubt(const struct comparison *cmp,
				  const struct outcome *outcome)
{
	const struct measure *main = &outcome->main;

	return phrase("Cannot tell whether %s %s slower%s: %s%s",
		      subject_of(cmp, main),
		      main->kind == MEASURE_TOTAL ? "are" : "is",
		      sides_text(cmp, "than"), reason_for_doubt(cmp, outcome),
		      part_text(cmp, "; but ", &outcome->other));
}

const char *comparison_verdict(const struct comparison *cmp)
{
	const char *verdict = "", *answer;
	struct outcome outcome;

	if (cmp->is_one_sided)
		return one_sided_finding(cmp);
	outcome = outcome_of(cmp);
	if (measure_moved(&outcome.main))
		answer = describe_change(cmp, &outcome);
	else if (outcome.main.answer == ANSWER_NO_CHANGE)
		answer = describe_no_change(cmp, &outcome);
	else
		answer = describe_doubt(cmp, &outcome);
	if (outcome.lost && outcome.main.result)
		answer = phrase("%s; %s", answer, loss_text(outcome.lost));
	append_sentences(&verdict, unequal_work_finding(cmp));
	append_sentences(&verdict, phrase("%s.", answer));
	return verdict;
}
