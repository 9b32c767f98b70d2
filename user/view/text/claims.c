// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "analysis/highlights.h"
#include "analysis/omissions.h"
#include "view/text/claims.h"
#include "view/text/comparison.h"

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

const char *sides_text(const struct comparison *cmp, const char *than)
{
	return phrase(" on %s %s on %s", side_text(cmp, NEW), than,
		      side_text(cmp, BASE));
}

static bool is_rate(const struct measure *measure)
{
	return measure->kind == MEASURE_WORKLOAD &&
	       metrics[measure->metric].is_rate;
}

const char *subject_of(const struct comparison *cmp,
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

const char *quantity_of(const struct comparison *cmp,
			const struct measure *measure)
{
	static const char *const rate_units[NR_CLOCK_KINDS] = {
		[CLOCK_KIND_NATIVE] = "a second",
		[CLOCK_KIND_EMULATED] = "in the same emulated time",
		[CLOCK_KIND_INSTRUCTIONS] =
			"for the same number of instructions",
	};
	enum clock_kind clock = cmp->sides[BASE].clock;
	bool is_cpu_time = measure->kind == MEASURE_WORKLOAD ?
				   measure->metric == METRIC_CPU :
				   !measure->item;

	if (is_rate(measure))
		return phrase("%s %s",
			      measure->metric == METRIC_STORE_RATE ?
				      "stores" :
				      "operations",
			      rate_units[clock]);
	if (clock == CLOCK_KIND_INSTRUCTIONS)
		return "instructions";
	return phrase("%s%s", clock == CLOCK_KIND_NATIVE ? "" : "emulated ",
		      is_cpu_time ? "CPU time" : "time");
}

static const char *verb_of(const struct comparison *cmp,
			   const struct measure *measure)
{
	const char *verb = is_rate(measure) ? "make" : "take";

	if (measure_is_tentative(cmp, measure))
		return phrase("may %s", verb);
	return measure->kind == MEASURE_TOTAL ? verb : phrase("%ss", verb);
}

/* " (+2.5% without layout 7)", if most of the change is that layout's. */
static const char *layout_doubt(const struct measure *measure)
{
	const struct result *result = measure->result;

	if (!measure_moved(measure) || !rests_on_one_layout(result))
		return "";
	return phrase(" (%s without layout %lld)",
		      change_text(result->without_weightiest),
		      (long long)result->weightiest);
}

const char *claim_text(const struct comparison *cmp,
		       const struct measure *measure, bool names_sides)
{
	bool is_countable = is_rate(measure) ||
			    cmp->sides[BASE].clock == CLOCK_KIND_INSTRUCTIONS;
	const char *as_much = is_countable ? "as many" : "as much";
	const char *less = is_countable ? "fewer" : "less";
	/* A verdict of no change opens with those words. */
	bool says_measured = measure->kind == MEASURE_TOTAL &&
			     total_lacks_some(cmp, measure->item) &&
			     measure_moved(measure);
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
	return phrase("%s%s %s %s %s%s%s%s", subject_of(cmp, measure),
		      says_measured ? " that were measured" : "",
		      verb_of(cmp, measure), amount, quantity_of(cmp, measure),
		      measure_is_for_equal_work(cmp, measure) ?
			      " for equal work" :
			      "",
		      names_sides ? sides_text(cmp, than) : "",
		      layout_doubt(measure));
}
