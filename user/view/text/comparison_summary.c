// SPDX-License-Identifier: GPL-2.0-only
/* What stands between a comparison's first sentence and its table. */
#include <math.h>

#include "analysis/doubt.h"
#include "analysis/drift.h"
#include "analysis/explanation.h"
#include "analysis/highlights.h"
#include "analysis/odd_layouts.h"
#include "view/text/comparison.h"

static void print_parts(FILE *out, enum markup markup,
			const struct comparison *cmp,
			const struct explanation *why)
{
	struct table table = { out, markup, { -22, 8, -38 }, 0 };
	const char *const names[NR_PARTS] = {
		[PART_VOLUME] =
			phrase("number of %s", why->total->sum_of->events),
		[PART_MIX] = "mix of paths",
		[PART_SPEED] = "speed of paths",
	};

	/* Under the table of CPU time, it must say which total it splits. */
	table_row(&table,
		  cpu_is_compared(cmp) ? phrase("total %s time",
						why->total->sum_of->adjective) :
					 "part of the change",
		  "of total", "mostly");
	for (enum part part = 0; part < NR_PARTS; part++) {
		const struct item *item = why->blamed[part];
		const char *blamed = if_unresolved(
			item_name(cmp, item),
			part == PART_SPEED &&
				both_are_unresolved(item, METRIC_MEAN));

		/* For equal work in stores, their number is the same by definition. */
		if (part == PART_VOLUME && cmp->work.unit == PER_STORE &&
		    part_is_negligible(why, part))
			continue;
		table_row(&table, names[part], change_text(why->parts[part]),
			  part_is_negligible(why, part) ? "" : blamed);
	}
	table_end(&table);
	fputc('\n', out);
}

static void print_side(FILE *out, enum markup markup,
		       const struct comparison *cmp, enum side_name name)
{
	const struct side *side = &cmp->sides[name];
	const char *engine = "", *allocator = "", *clocksource = "";

	if (side->engine)
		engine = phrase(", engine %s", side->engine);
	if (side->allocator)
		allocator = phrase(", %s", side->allocator->name);
	if (side->conditions[CONDITION_CLOCKSOURCE])
		clocksource = phrase(" (%s)",
				     side->conditions[CONDITION_CLOCKSOURCE]);
	print_note(out, markup, "%s: %s%s%s, %zu run%s of %s; %s, %s clock%s",
		   name == BASE ? "base" : "new",
		   side->conditions[CONDITION_KERNEL], engine, allocator,
		   side->runs, side->runs == 1 ? "" : "s",
		   side->conditions[CONDITION_WORKLOAD],
		   side->conditions[CONDITION_SOURCE],
		   side->conditions[CONDITION_CLOCK], clocksource);
}

static void print_clock_and_replay_notes(FILE *out, enum markup markup,
					 const struct comparison *cmp)
{
	if (cmp->same_clock && cmp->sides[BASE].clock != CLOCK_KIND_NATIVE)
		print_note(out, markup, "On this clock, %s.",
			   clock_meanings[cmp->sides[BASE].clock]);
	print_replay_notes(out, markup, cmp);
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

static void print_left_out(FILE *out, enum markup markup,
			   const struct comparison *cmp,
			   const struct item *total)
{
	bool compared = !isnan(total->results[METRIC_TOTAL].p);
	const char *paths = "";

	for_each_item_of(cmp, ITEM_SERIES, item)
		if (item->joins == total && leaves_some_out(item))
			phrase_append(&paths, ", ", item_name(cmp, item));
	print_note(
		out, markup,
		"Total %s time %s %s: too few were timed. They are %s of the base's %s and %s of the new.",
		total->sum_of->adjective,
		compared ? "leaves out" : "would lack", paths,
		share_left_out(total, BASE), total->sum_of->events,
		share_left_out(total, NEW));
}

static void print_untimed(FILE *out, enum markup markup,
			  const struct comparison *cmp, bool with_advice)
{
	for_each_item_of(cmp, ITEM_TOTAL, total)
		if (leaves_some_out(total))
			print_left_out(out, markup, cmp, total);
	for_each_item_of(cmp, ITEM_TOTAL, total)
		if (with_advice && leaves_some_out(total) &&
		    total->sum_of->if_untimed)
			print_note(out, markup, "%s",
				   total->sum_of->if_untimed);
}

static void print_speed_notes(FILE *out, enum markup markup,
			      const struct comparison *cmp)
{
	if (any_by_layout(cmp))
		print_note(
			out, markup,
			"The workload's figures and the total store time are means over the layouts; a rate is that of their mean cost. The paths' rows are medians, which hide a rare layout.");
	if (comparison_has_layouts(cmp) &&
	    sweep_varied_nothing(&cmp->sides[BASE].sweep) &&
	    sweep_varied_nothing(&cmp->sides[NEW].sweep))
		print_note(
			out, markup,
			"The sweeps varied nothing: on each side, every layout took the same paths, apart from the padding's own stores.");
	if (speed_may_be_hidden(cmp))
		print_note(
			out, markup,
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

void comparison_summary(FILE *out, enum markup markup,
			const struct comparison *cmp)
{
	struct explanation why;
	bool explained = explain(cmp, &why);

	if (cmp->is_one_sided) {
		print_side(out, markup, cmp, BASE);
		print_clock_and_replay_notes(out, markup, cmp);
		return;
	}
	cpu_table(out, markup, cmp);
	if (explained)
		print_parts(out, markup, cmp, &why);
	print_side(out, markup, cmp, BASE);
	print_side(out, markup, cmp, NEW);
	print_clock_and_replay_notes(out, markup, cmp);
	cpu_note(out, markup, cmp);
	if (cmp->same_clock)
		print_untimed(out, markup, cmp, !explained);
	print_speed_notes(out, markup, cmp);
	if (cmp->losses_are_trifling)
		print_note(
			out, markup,
			"A few events were lost or not timed, too few to matter: %s on the base side and %s on the new.",
			count_text(cmp->sides[BASE].lost),
			count_text(cmp->sides[NEW].lost));
	for (size_t i = 0; i < cmp->nr_warnings; i++)
		if (cmp->warnings[i] != unequal_work_finding(cmp))
			print_note(out, markup, "Warning: %s",
				   cmp->warnings[i]);
	if (drift_left_doubt(cmp))
		print_note(
			out, markup,
			"One side ran after the other, %s. To decide smaller ones, let the sides take turns, as 'ab' does.",
			drift_text(cmp));
	if (more_runs_would_help(cmp))
		print_note(
			out, markup,
			"Deciding the unsure rows needs %zu runs a side; 3 are enough for a figure that repeats.",
			runs_needed_for_all(cmp));
}
