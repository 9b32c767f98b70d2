// SPDX-License-Identifier: GPL-2.0-only
/* The notes of a comparison: what was compared, and what bears on its figures. */
#include <math.h>
#include <string.h>

#include "analysis/drift.h"
#include "analysis/explanation.h"
#include "analysis/highlights.h"
#include "analysis/odd_layouts.h"
#include "analysis/omissions.h"
#include "view/text/comparison.h"
#include "view/text/layouts.h"

/* "7.1, engine mine" */
static const char *code_text(const struct side *side, bool with_allocator)
{
	const char *text = side->conditions[CONDITION_KERNEL];

	if (side->engine)
		text = phrase("%s, engine %s", text, side->engine);
	if (side->allocator && with_allocator)
		text = phrase("%s, %s", text, side->allocator->name);
	return text;
}

/* "3 runs of ls; tracepoint, native clock (tsc)" */
static const char *runs_text(const struct side *side)
{
	const char *clocksource = side->conditions[CONDITION_CLOCKSOURCE];

	return phrase("%zu run%s of %s; %s, %s clock%s", side->runs,
		      side->runs == 1 ? "" : "s",
		      side->conditions[CONDITION_WORKLOAD],
		      side->conditions[CONDITION_SOURCE],
		      side->conditions[CONDITION_CLOCK],
		      clocksource ? phrase(" (%s)", clocksource) : "");
}

static void note_sides(struct strlist *notes, const struct comparison *cmp,
		       enum verbosity verbosity)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];
	/* An allocator that both sides have is named in the verdict. */
	bool with_allocator = base->allocator != new->allocator;

	if (verbosity == VERBOSITY_BRIEF && !cmp->is_one_sided &&
	    !strcmp(runs_text(base), runs_text(new))) {
		add_note(notes, "base: %s; new: %s",
			 code_text(base, with_allocator),
			 code_text(new, with_allocator));
		add_note(notes, "Each side has %s.", runs_text(base));
	} else {
		add_note(notes, "base: %s, %s", code_text(base, true),
			 runs_text(base));
		if (!cmp->is_one_sided)
			add_note(notes, "new: %s, %s", code_text(new, true),
				 runs_text(new));
	}
	if (cmp->same_clock && base->clock != CLOCK_KIND_NATIVE)
		add_note(notes, "On this clock, %s.",
			 clock_meanings[base->clock]);
}

/* Whether its total time lacks events of which too few were timed. */
static bool leaves_some_out(const struct item *item)
{
	return item->sides[BASE].total.left_out > 0 ||
	       item->sides[NEW].total.left_out > 0;
}

static const char *share_left_out(const struct item *total, enum side_name side)
{
	const struct time_total *events = &total->sides[side].total;

	return share_text(llround(events->left_out), llround(events->count));
}

static void note_left_out(struct strlist *notes, const struct comparison *cmp,
			  const struct item *total)
{
	bool compared = !isnan(total->results[METRIC_TOTAL].p);
	const char *paths = "";

	for_each_item_of(cmp, ITEM_SERIES, item)
		if (item->joins == total && leaves_some_out(item))
			phrase_append(&paths, ", ", item_name(cmp, item));
	add_note(
		notes,
		"Total %s time %s %s: too few were timed. They are %s of the base's %s and %s of the new.",
		total->sum_of->adjective,
		compared ? "leaves out" : "would lack", paths,
		share_left_out(total, BASE), total->sum_of->events,
		share_left_out(total, NEW));
}

static void note_untimed(struct strlist *notes, const struct comparison *cmp,
			 bool with_advice)
{
	for_each_item_of(cmp, ITEM_TOTAL, total)
		if (leaves_some_out(total))
			note_left_out(notes, cmp, total);
	for_each_item_of(cmp, ITEM_TOTAL, total)
		if (with_advice && leaves_some_out(total) &&
		    total->sum_of->if_untimed)
			add_note(notes, "%s", total->sum_of->if_untimed);
}

static const char *list_unobservable(const struct comparison *cmp,
				     enum unobservable where)
{
	const char *names = "";

	for_each_item_of(cmp, ITEM_SERIES, item)
		if (where_unobservable(item) == where)
			phrase_append_once(&names, ", ",
					   group_is_unobservable_alike(cmp,
								       item) ?
						   item_group_name(cmp, item) :
						   item_name(cmp, item));
	return names;
}

static void note_unobservable(struct strlist *notes,
			      const struct comparison *cmp)
{
	static const char *const sides[NR_UNOBSERVABLES] = {
		[UNOBSERVABLE_ON_BASE] = "the base side only",
		[UNOBSERVABLE_ON_NEW] = "the new side only",
		[UNOBSERVABLE_ON_BOTH] = "both sides",
	};

	for (enum unobservable where = UNOBSERVABLE_ON_BASE;
	     where < NR_UNOBSERVABLES; where++) {
		const char *names = list_unobservable(cmp, where);

		if (*names)
			add_note(notes, "Unobservable on %s: %s.", sides[where],
				 names);
	}
}

static const char *slowest_add_text(const struct comparison *cmp,
				    const struct item *total,
				    enum side_name side)
{
	enum clock_kind clock = cmp->sides[side].clock;

	return phrase(
		"%s%s",
		duration_text(clock,
			      sample_median(&total->sides[side].slowest_ns)),
		clock == CLOCK_KIND_INSTRUCTIONS ? " instructions" : "");
}

static void note_slowest(struct strlist *notes, const struct comparison *cmp,
			 const struct item *total, enum verbosity verbosity)
{
	const char *rule =
		phrase("The %s' times leave out the slowest 1%% of each path.",
		       total->sum_of->events_in_full);

	if (slowest_stand_out(cmp, total, BASE) ||
	    slowest_stand_out(cmp, total, NEW))
		add_note(
			notes,
			"%s Those differ greatly, in every run: they would add %s to the base's mean, and %s to the new side's.",
			rule, slowest_add_text(cmp, total, BASE),
			slowest_add_text(cmp, total, NEW));
	/* The full text has the rule in its legend. */
	else if (verbosity == VERBOSITY_BRIEF)
		add_note(notes, "%s", rule);
}

static bool sweeps_varied_nothing(const struct comparison *cmp)
{
	return comparison_has_layouts(cmp) &&
	       sweep_varied_nothing(&cmp->sides[BASE].sweep) &&
	       sweep_varied_nothing(&cmp->sides[NEW].sweep);
}

static void note_speed(struct strlist *notes, const struct comparison *cmp)
{
	if (any_by_layout(cmp))
		add_note(
			notes,
			"The workload's figures and the total store time are means over the layouts; a rate is that of their mean cost. The paths' rows are medians, which hide a rare layout.");
	if (sweeps_varied_nothing(cmp))
		add_note(
			notes,
			"The sweeps varied nothing: on each side, every layout took the same paths, apart from the padding's own stores.");
	if (speed_may_be_hidden(cmp))
		add_note(
			notes,
			"If the workload runs for a fixed time, its time says nothing of its speed; record it with --rate.");
}

static const char *drift_text(const struct comparison *cmp)
{
	if (cmp->pace_swing > USUAL_DRIFT)
		return phrase(
			"and the machine's own speed, timed by a fixed loop, varied by %.0f%%, so only changes in time beyond that are sure",
			cmp->pace_swing);
	return phrase(
		"so a change in time is unsure unless its interval lies beyond %.0f%%, or %.0f%% for a brief one",
		USUAL_DRIFT, BRIEF_DRIFT);
}

static void note_doubts(struct strlist *notes, const struct comparison *cmp)
{
	if (cmp->losses_are_trifling)
		add_note(
			notes,
			"A few events were lost or not timed, too few to matter: %s on the base side and %s on the new.",
			count_text(cmp->sides[BASE].lost),
			count_text(cmp->sides[NEW].lost));
	for (size_t i = 0; i < cmp->nr_warnings; i++)
		if (cmp->warnings[i] != unequal_work_finding(cmp))
			add_note(notes, WARNING_PREFIX "%s", cmp->warnings[i]);
	if (drift_left_doubt(cmp))
		add_note(
			notes,
			"One side ran after the other, %s. To decide smaller ones, let the sides take turns, as 'ab' does.",
			drift_text(cmp));
	if (more_runs_would_help(cmp))
		add_note(
			notes,
			"Deciding the uncertain figures needs %zu runs a side; 3 are enough for a figure that repeats.",
			runs_needed_for_all(cmp));
}

void note_layouts(struct strlist *notes, const struct comparison *cmp)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];

	add_note(notes, "base: %s", sweep_finding(&base->sweep, base->clock));
	add_note(notes, "new: %s", sweep_finding(&new->sweep, new->clock));
}

void comparison_notes(const struct comparison *cmp, enum verbosity verbosity,
		      struct strlist *notes)
{
	struct explanation why;

	note_sides(notes, cmp, verbosity);
	note_replay(notes, cmp, verbosity);
	if (cmp->is_one_sided)
		return;
	note_cpu_time(notes, cmp, verbosity);
	if (cmp->same_clock)
		note_untimed(notes, cmp, !explain(cmp, &why));
	note_unobservable(notes, cmp);
	for_each_item_of(cmp, ITEM_TOTAL, total)
		if (cmp->same_clock && total->lacks_slowest)
			note_slowest(notes, cmp, total, verbosity);
	note_speed(notes, cmp);
	note_doubts(notes, cmp);
	/* The full text has these above its table of layouts. */
	if (verbosity == VERBOSITY_BRIEF && comparison_has_layouts(cmp) &&
	    !sweeps_varied_nothing(cmp))
		note_layouts(notes, cmp);
}
