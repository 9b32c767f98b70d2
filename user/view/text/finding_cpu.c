// SPDX-License-Identifier: GPL-2.0-only
/* The sentence on how the workload's CPU time changed, and where. */

#include "analysis/cpu_cause.h"
#include "analysis/highlights.h"
#include "view/text/comparison.h"
#include "view/text/verdicts.h"

/* A part with no sample may still have taken a little time. */
static const char *time_of(const struct comparison *cmp,
			   const struct cpu_part *part, enum side_name side)
{
	double ns = part->result.medians[side];

	return ns > 0 ? duration_text(cmp->sides[BASE].clock, ns) : "about 0";
}

/* "from 1.20ms to 3.40ms" */
static const char *from_to(const struct comparison *cmp,
			   const struct cpu_part *part)
{
	return phrase("from %s to %s", time_of(cmp, part, BASE),
		      time_of(cmp, part, NEW));
}

static const char *unit_of(const struct comparison *cmp)
{
	return cmp->sides[BASE].clock == CLOCK_KIND_INSTRUCTIONS ?
		       " instructions" :
		       "";
}

/* Adds "lookup from 1.20ms to 3.40ms" to @list, with "went" in the first item. */
static void list_blamed(const char **list, const struct comparison *cmp,
			const struct blamed *blamed)
{
	for (size_t i = 0; i < blamed->count; i++) {
		const struct cpu_part *part = blamed->activities[i];

		phrase_append(list, ", and ",
			      phrase("%s %s%s", cpu_part_name(part),
				     **list ? "" : "went ",
				     from_to(cmp, part)));
	}
}

/* @lead and the activities, or nothing if none is sure. */
static const char *blamed_text(const struct comparison *cmp, const char *lead,
			       const struct blamed *blamed)
{
	const char *list = "";

	list_blamed(&list, cmp, blamed);
	return *list ? phrase("%s%s", lead, list) : "";
}

static const char *all_blamed_text(const struct comparison *cmp,
				   const char *lead,
				   const struct cpu_cause *cause)
{
	const char *list = "";

	list_blamed(&list, cmp, &cause->in_tree);
	list_blamed(&list, cmp, &cause->outside);
	return *list ? phrase("%s%s", lead, list) : "";
}

static const char *describe_outside(const struct comparison *cmp,
				    const struct cpu_cause *cause)
{
	const char *tree = "";

	if (cmp->cpu->tree->moved)
		tree = phrase("; the tree's own time went %s%s",
			      from_to(cmp, cmp->cpu->tree),
			      blamed_text(cmp, ", as ", &cause->in_tree));
	return phrase("and %s is outside the maple tree%s%s",
		      cause->place == PLACE_OUTSIDE ? "the change" :
						      "most of the change",
		      blamed_text(cmp, ": ", &cause->outside), tree);
}

static const char *describe_place(const struct comparison *cmp,
				  const struct cpu_cause *cause)
{
	const struct cpu_comparison *cpu = cmp->cpu;

	switch (cause->place) {
	case PLACE_TREE:
		return phrase("mostly in the maple tree (%s)%s",
			      from_to(cmp, cpu->tree),
			      blamed_text(cmp, ": ", &cause->in_tree));
	case PLACE_PARTLY_TREE:
		return phrase("at least partly in the maple tree (%s)%s%s",
			      from_to(cmp, cpu->tree),
			      blamed_text(cmp, ": ", &cause->in_tree),
			      blamed_text(cmp, "; elsewhere, ",
					  &cause->outside));
	case PLACE_UNKNOWN:
		return phrase(
			"and the noise hides how much of that is the maple tree's%s",
			all_blamed_text(cmp, "; ", cause));
	default:
		return describe_outside(cmp, cause);
	}
}

/* After a sentence on the workload's speed, it must say which runs this is about. */
static const char *subject_of(const struct comparison *cmp)
{
	if (cmp->cpu->is_for_equal_work)
		return "In the profile, the CPU time for equal work";
	return leading_metric(cmp) == NR_METRICS ?
		       "The workload's CPU time" :
		       "In the profile, the CPU time";
}

static const char *verb_for(const struct cpu_part *workload)
{
	if (surely_moved(&workload->result))
		return workload->moved > 0 ? "rose" : "fell";
	return workload->moved > 0 ? "may have risen" : "may have fallen";
}

static const char *describe_change(const struct comparison *cmp,
				   const struct cpu_cause *cause)
{
	const struct cpu_part *workload = cmp->cpu->workload;

	return phrase("%s %s %s%s (%s), %s", subject_of(cmp),
		      verb_for(workload), from_to(cmp, workload), unit_of(cmp),
		      change_text(workload->result.change),
		      describe_place(cmp, cause));
}

static const char *describe_no_change(const struct comparison *cmp,
				      const struct cpu_cause *cause)
{
	const struct cpu_comparison *cpu = cmp->cpu;
	const char *within = all_blamed_text(cmp, ", but within it ", cause);

	if (cpu->tree->moved)
		within = phrase(", but the maple tree's part of it went %s%s%s",
				from_to(cmp, cpu->tree), unit_of(cmp),
				blamed_text(cmp, ": ", &cause->in_tree));
	return phrase("%s %s (%s)%s", subject_of(cmp),
		      cause->may_have_moved ?
			      "may have changed, though that could be chance" :
			      "shows no change beyond the noise",
		      interval_text(&cpu->workload->result), within);
}

const char *cpu_finding(const struct comparison *cmp)
{
	struct cpu_cause cause = cpu_cause(cmp->cpu);
	const char *doubt = "", *fixed_time = "";

	if (profile_adds_nothing(cmp))
		return surely_moved(
			       &cmp->workload->results[leading_metric(cmp)]) ?
			       "The profile is too coarse to show where the change in speed lies." :
			       "";
	if (cmp->cpu->evidence == CPU_TENTATIVE && cause.place != PLACE_NOWHERE)
		doubt = "; but runs on this clock vary, and these are too few to be sure";
	if (cause.may_be_fixed_time)
		fixed_time = phrase(
			" %s moved the other way; if the workload runs for a fixed time, this does not tell what changed its speed.",
			cause.place == PLACE_TRADED ? "The rest" :
						      "The probes' time");
	return phrase("%s%s.%s",
		      cmp->cpu->workload->moved ?
			      describe_change(cmp, &cause) :
			      describe_no_change(cmp, &cause),
		      doubt, fixed_time);
}
