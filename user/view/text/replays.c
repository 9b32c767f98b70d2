// SPDX-License-Identifier: GPL-2.0-only
/* What a comparison says of replays. */
#include <math.h>
#include <string.h>

#include "analysis/replays.h"
#include "view/text/comparison.h"

#define MORE_RUNS_FACTOR 3
/* Beyond this, the advice would pass what --runs allows. */
#define MOST_RUNS_TO_ADD_TO 33

static const char *time_of(const struct comparison *cmp,
			   const struct result *result, enum side_name side)
{
	return duration_text(cmp->sides[side].clock, result->medians[side]);
}

const char *one_sided_finding(const struct comparison *cmp)
{
	const struct item *stores = comparison_total(cmp, replayed_operation);
	const struct side *side = &cmp->sides[BASE];

	return phrase(
		"On %s, a store of %s takes %s on average. For a comparison, give another --source or a --patch.",
		side->conditions[CONDITION_KERNEL],
		side->conditions[CONDITION_WORKLOAD],
		time_of(cmp, &stores->results[METRIC_MEAN], BASE));
}

const char *replayed_allocators_text(const struct comparison *cmp)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];

	if (!base->allocator || !side_is_replayed(base))
		return "";
	if (base->allocator == new->allocator)
		return phrase("The %s allocator, on both sides.",
			      base->allocator->name);
	return phrase("The %s allocator, against the %s allocator.",
		      new->allocator->name, base->allocator->name);
}

const char *unequal_work_finding(const struct comparison *cmp)
{
	for_each_in(warning, cmp->warnings, cmp->nr_warnings)
		if (strncmp(*warning, NEW_SIDE_FAILED,
			    strlen(NEW_SIDE_FAILED)) == 0 ||
		    strncmp(*warning, DIFFERENT_WORK, strlen(DIFFERENT_WORK)) ==
			    0)
			return *warning;
	return "";
}

const char *reads_finding(const struct comparison *cmp)
{
	const char *changes = "";

	for_each_result(cmp, item, metric) {
		const struct result *result = &item->results[metric];

		if (item->kind == ITEM_READS && surely_moved(result))
			phrase_append(&changes, ", ",
				      phrase("%s %s", metrics[metric].label,
					     change_text(result->change)));
	}
	return *changes ? phrase("The time of modelled reads changed: %s.",
				 changes) :
			  "";
}

static bool needs_more_runs(const struct comparison *cmp)
{
	const struct operation *op = cmp->sides[BASE].allocator ?
					     replayed_search :
					     replayed_operation;
	const struct result *total;

	if (cmp->is_one_sided || !sides_are_of_one_replay(cmp) ||
	    cmp->sides[BASE].runs > MOST_RUNS_TO_ADD_TO)
		return false;
	total = &comparison_total(cmp, op)->results[METRIC_TOTAL];
	return !surely_moved(total) && !is_surely_same(total);
}

/* What both sides say is said once. */
void print_replay_notes(FILE *out, enum markup markup,
			const struct comparison *cmp)
{
	const struct strlist *base = &cmp->sides[BASE].replay_notes,
			     *new = &cmp->sides[NEW].replay_notes;

	for_each_in(note, base->items, base->count)
		if (strlist_has(new, *note))
			print_note(out, markup, "%s", *note);
	for_each_in(note, base->items, base->count)
		if (!strlist_has(new, *note))
			print_note(out, markup, "base: %s", *note);
	for_each_in(note, new->items, new->count)
		if (!strlist_has(base, *note))
			print_note(out, markup, "new: %s", *note);
	if (needs_more_runs(cmp))
		print_note(
			out, markup,
			"To decide on the total time, replay with --runs %zu.",
			MORE_RUNS_FACTOR * cmp->sides[BASE].runs);
}
