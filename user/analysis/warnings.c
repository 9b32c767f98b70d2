// SPDX-License-Identifier: GPL-2.0-only
/* Says what makes a comparison's two sides unlike, besides what is being compared. */

#include <string.h>

#include "analysis/comparison.h"
#include "analysis/pairs.h"
#include "base/phrase.h"

static void warn_of(struct comparison *cmp, enum condition condition,
		    const char *what, const char *consequence)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];

	if (base->mixed[condition] || new->mixed[condition])
		*APPEND(cmp->warnings, cmp->nr_warnings) = phrase(
			"The runs of the %s side do not all have one %s%s.",
			base->mixed[condition] ? "base" : "new", what,
			consequence);
	else if (condition != CONDITION_KERNEL &&
		 condition_differs(cmp, condition))
		*APPEND(cmp->warnings, cmp->nr_warnings) =
			phrase("The %s differs (%s, against %s)%s.", what,
			       base->conditions[condition],
			       new->conditions[condition], consequence);
}

static void warn_of_unknown_operations(struct comparison *cmp)
{
	const char *names = "";

	for_each_item_of(cmp, ITEM_SERIES, item)
		if (!operation_named(item->key.op)->name)
			phrase_append_once(&names, ", ", item->key.op);
	if (*names)
		*APPEND(cmp->warnings, cmp->nr_warnings) = phrase(
			"Operations that this maplescope does not know are compared, but are in no total: %s. Use a newer one.",
			names);
}

static bool side_lost_enough_to_matter(const struct comparison *cmp,
				       enum side_name side)
{
	double events = 0;

	for_each_item_of(cmp, ITEM_SERIES, item) {
		if (item->sides[side].lost_ratio > TRIFLING_SHARE &&
		    !item_is_incidental(cmp, item))
			return true;
		events += item->sides[side].total.count;
	}
	return (double)cmp->sides[side].lost > TRIFLING_SHARE * events;
}

static void warn_of_losses(struct comparison *cmp)
{
	if (!cmp->sides[BASE].lost && !cmp->sides[NEW].lost)
		return;
	cmp->losses_are_trifling = !side_lost_enough_to_matter(cmp, BASE) &&
				   !side_lost_enough_to_matter(cmp, NEW);
	if (!cmp->losses_are_trifling)
		*APPEND(cmp->warnings, cmp->nr_warnings) = phrase(
			"Events were lost or not timed: %s on the base side and %s on the new; the reports say why.",
			count_text(cmp->sides[BASE].lost),
			count_text(cmp->sides[NEW].lost));
}

static void warn_of_missing_rates(struct comparison *cmp)
{
	const struct sample *rates =
		cmp->workload->results[METRIC_OWN_RATE].runs;

	if (!rates[BASE].count && !rates[NEW].count)
		return;
	for (int side = 0; side < NR_SIDES; side++)
		if (rates[side].count < cmp->sides[side].runs)
			*APPEND(cmp->warnings, cmp->nr_warnings) = phrase(
				"%s of the %s side's runs have the workload's own rate; record them all with --rate.",
				rates[side].count ? "Only some" : "None",
				side == BASE ? "base" : "new");
}

static bool was_padded(const struct side *side)
{
	for_each_run(&side->summaries, run)
		if (run->padding_stores > 0)
			return true;
	return false;
}

void comparison_warn_of_layouts(struct comparison *cmp)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];

	if (sweeps_are_paired(cmp) && was_padded(base) != was_padded(new))
		*APPEND(cmp->warnings, cmp->nr_warnings) = phrase(
			"The %s side's programs were not padded, as in an older maplescope's sweep, so layouts of one number differ; sweep it again.",
			was_padded(new) ? "base" : "new");
}

/* "x86_64", or "x86_64 and aarch64" */
static const char *architectures_of(const struct side *side)
{
	const char *names = "";

	for_each_in(name, side->architectures.items, side->architectures.count)
		phrase_append(&names, " and ", *name);
	return names;
}

/* Even "instructions" are not one unit on two instruction sets. */
static void check_architectures(struct comparison *cmp)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];

	cmp->same_architecture =
		base->architectures.count <= 1 &&
		!strcmp(architectures_of(base), architectures_of(new));
	if (!cmp->same_architecture)
		*APPEND(cmp->warnings, cmp->nr_warnings) = phrase(
			"The base side ran on %s, and the new side on %s. Neither times nor numbers of instructions compare across architectures.",
			architectures_of(base), architectures_of(new));
}

static void warn_of_clocks(struct comparison *cmp)
{
	warn_of(cmp, CONDITION_CLOCK, "clock",
		", so durations are not compared");
	warn_of(cmp, CONDITION_CLOCKSOURCE, "clocksource",
		"; clocksources differ in their step and in what a reading costs");
}

void comparison_warn(struct comparison *cmp)
{
	check_architectures(cmp);
	cmp->same_clock = cmp->same_architecture &&
			  !condition_differs(cmp, CONDITION_CLOCK);
	/* Two architectures have other clocks and machines, which need no warning of their own. */
	if (cmp->same_architecture)
		warn_of_clocks(cmp);
	warn_of(cmp, CONDITION_PAGE_SIZE, "page size",
		"; programs then lay out their memory differently, and make other stores");
	warn_of(cmp, CONDITION_SOURCE, "timing source",
		"; sources see and time different things");
	warn_of(cmp, CONDITION_SAMPLING, "sampling period",
		"; frequent samples lengthen the events that are timed");
	warn_of(cmp, CONDITION_WORKLOAD, "workload", "");
	warn_of(cmp, CONDITION_STATUS, "exit status",
		"; the command may not have done the same work");
	if (cmp->same_architecture)
		warn_of(cmp, CONDITION_MACHINE, "machine", "");
	warn_of(cmp, CONDITION_KERNEL, "kernel", "");
	warn_of_unknown_operations(cmp);
	for (int side = 0; side < NR_SIDES; side++)
		if (!side_saw_events(cmp, side))
			*APPEND(cmp->warnings, cmp->nr_warnings) = phrase(
				"The %s side saw no store and no IOVA call; check that the workload ran on it.",
				side == BASE ? "base" : "new");
	warn_of_losses(cmp);
	if (cmp->same_architecture)
		warn_of_missing_rates(cmp);
}
