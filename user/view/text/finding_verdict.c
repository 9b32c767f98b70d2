// SPDX-License-Identifier: GPL-2.0-only
/* A comparison's first sentence: slower, faster, mixed, no change, or cannot tell. */
#include <math.h>

#include "analysis/cpu_cause.h"
#include "analysis/explanation.h"
#include "analysis/omissions.h"
#include "view/text/claims.h"
#include "view/text/comparison.h"
#include "view/text/verdicts.h"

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

static const char *heading_of(const struct outcome *outcome)
{
	if (outcome->is_mixed)
		return "Mixed";
	if (measure_moved(&outcome->main))
		return outcome->main.answer == ANSWER_SLOWER ? "Slower" :
							       "Faster";
	if (outcome->may_be_fixed_time)
		return "No change overall, unless the workload runs for a fixed time";
	return outcome->is_incomplete ? "No change in what was measured" :
					"No change overall";
}

static const char *describe_change(const struct comparison *cmp,
				   const struct outcome *outcome)
{
	const struct measure *main = &outcome->main;
	const char *where = "", *whole = "";

	if (main->kind == MEASURE_WORKLOAD || main->kind == MEASURE_PROFILE) {
		where = where_in_workload(cmp, main);
		if (!*where && outcome->other.answer == main->answer)
			where = phrase("; %s",
				       claim_text(cmp, &outcome->other, false));
	} else {
		if (main->kind == MEASURE_TOTAL)
			where = where_in_total(cmp, main);
		if (outcome->other.kind != MEASURE_NONE)
			whole = "; the effect on the whole workload is not sure";
	}
	return phrase("%s: %s%s%s", heading_of(outcome),
		      claim_text(cmp, main, true), where, whole);
}

static const char *describe_no_change(const struct comparison *cmp,
				      const struct outcome *outcome)
{
	const struct result *result = outcome->main.result;
	double within = fmax(fmax(-result->low, result->high),
			     fmax(fabs(result->change), 100 * LEAST_CHANGE));

	return phrase("%s: %s, to within %.0f%%", heading_of(outcome),
		      claim_text(cmp, &outcome->main, true), ceil(within));
}

/* Why some total's time was not compared, or "". */
static const char *missing_events_text(const struct outcome *outcome)
{
	const char *text = "";

	if (outcome->lost)
		phrase_append(
			&text, "; ",
			phrase("too many %s were lost to compare their time",
			       outcome->lost->sum_of->events_in_full));
	if (outcome->lopsided)
		phrase_append(
			&text, "; ",
			phrase("some %s are unobservable on one side",
			       outcome->lopsided->sum_of->events_in_full));
	return text;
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
	if (!result && (outcome->lost || outcome->lopsided))
		return missing_events_text(outcome);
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

	return phrase("Cannot tell whether %s %s slower%s: %s",
		      subject_of(cmp, main),
		      main->kind == MEASURE_TOTAL ? "are" : "is",
		      sides_text(cmp, "than"), reason_for_doubt(cmp, outcome));
}

/* "; but the IOVA calls take 80.0% more time", or "". */
static const char *exceptions_text(const struct comparison *cmp,
				   const struct outcome *outcome)
{
	const struct measure *main = &outcome->main;
	const char *list = "";

	for_each_in(exception, outcome->exceptions, outcome->nr_exceptions)
		phrase_append(&list, ", and ",
			      claim_text(cmp, exception, false));
	if (main->kind == MEASURE_TOTAL && main->answer != ANSWER_SLOWER &&
	    slowest_stand_out(cmp, main->item, NEW))
		phrase_append(
			&list, ", and ",
			"the slowest 1%, which that leaves out, are far slower");
	if (main->kind == MEASURE_TOTAL && main->answer != ANSWER_FASTER &&
	    slowest_stand_out(cmp, main->item, BASE))
		phrase_append(
			&list, ", and ",
			"the slowest 1%, which that leaves out, are far faster");
	return *list ? phrase("; but %s", list) : "";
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
	answer = phrase("%s%s", answer, exceptions_text(cmp, &outcome));
	if ((outcome.lost || outcome.lopsided) && outcome.main.result)
		answer =
			phrase("%s; %s", answer, missing_events_text(&outcome));
	if (outcome.failed.result)
		answer = phrase("%s; --fail-above fails on \"%s\"", answer,
				row_name(cmp, &outcome.failed));
	append_sentences(&verdict, unequal_work_finding(cmp));
	append_sentences(&verdict, phrase("%s.", answer));
	return verdict;
}
