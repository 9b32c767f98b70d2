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
	/* No number of runs helps a total that is too short to resolve. */
	return !isnan(total->change) && !surely_moved(total) &&
	       !is_surely_same(total);
}

/* A brief text keeps the warnings, and how each allocator fared. NULL for the others. */
static const char *brief_note(const char *note)
{
	const char *all_well = strstr(note, " " NO_FAILED_ALLOCATION);

	if (strncmp(note, WARNING_PREFIX, strlen(WARNING_PREFIX)) == 0)
		return note;
	if (!strstr(note, SLOWEST_CALL))
		return NULL;
	if (all_well && !strcmp(all_well + 1, NO_FAILED_ALLOCATION))
		return phrase("%.*s", (int)(all_well - note), note);
	return note;
}

static void pass_on(struct strlist *notes, const char *lead, const char *note,
		    bool is_brief)
{
	const char *text = is_brief ? brief_note(note) : note;

	if (text)
		add_note(notes, "%s%s", lead, text);
}

/* What both sides say is said once. */
void note_replay(struct strlist *notes, const struct comparison *cmp,
		 enum verbosity verbosity)
{
	const struct strlist *base = &cmp->sides[BASE].replay_notes,
			     *new = &cmp->sides[NEW].replay_notes;
	bool is_brief = verbosity == VERBOSITY_BRIEF;

	if (is_brief && (base->count || new->count))
		add_note(
			notes,
			"A replay runs in user space, with stand-ins for locks and slab.");
	for_each_in(note, base->items, base->count)
		if (strlist_has(new, *note))
			pass_on(notes, "", *note, is_brief);
	for_each_in(note, base->items, base->count)
		if (!strlist_has(new, *note))
			pass_on(notes, "base: ", *note, is_brief);
	for_each_in(note, new->items, new->count)
		if (!strlist_has(base, *note))
			pass_on(notes, "new: ", *note, is_brief);
	if (needs_more_runs(cmp))
		add_note(notes,
			 "To decide on the total time, replay with --runs %zu.",
			 MORE_RUNS_FACTOR * cmp->sides[BASE].runs);
}
