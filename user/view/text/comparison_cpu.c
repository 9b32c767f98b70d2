// SPDX-License-Identifier: GPL-2.0-only
/* A comparison's table of CPU time, from the whole workload down to the activities. */

#include "analysis/cpu_cause.h"
#include "view/text/comparison.h"
#include "view/text/verdicts.h"

const char *cpu_part_name(const struct cpu_part *part)
{
	static const char *const names[] = {
		[CPU_WORKLOAD] = "the workload",
		[CPU_TREE] = "the maple tree",
		[CPU_OUTSIDE] = "everything else",
	};

	return part->scope == CPU_ACTIVITY ?
		       activity_title(part->key.activity) :
		       names[part->scope];
}

static const char *of_total(const struct comparison *cmp, double ns)
{
	return change_text(cpu_percent_of_base(cmp->cpu, ns));
}

static void print_part(struct table *table, const struct comparison *cmp,
		       const struct cpu_part *part)
{
	enum clock_kind clock = cmp->sides[BASE].clock;
	const char *indent = table->markup == MARKUP_MAIL ? "  " : "- ";

	table_row(table,
		  phrase("%s%s", part->scope == CPU_ACTIVITY ? indent : "",
			 cpu_part_name(part)),
		  duration_text(clock, part->result.medians[BASE]),
		  duration_text(clock, part->result.medians[NEW]),
		  of_total(cmp, part->change_ns),
		  phrase("%s..%s", of_total(cmp, part->low_ns),
			 of_total(cmp, part->high_ns)),
		  verdict_text(&part->result));
}

void cpu_table(FILE *out, enum markup markup, const struct comparison *cmp)
{
	struct table table = { out, markup, { -24, 6, 6, 8, 16, -7 }, 0 };

	if (!cpu_is_compared(cmp))
		return;
	table_row(&table, "CPU time", "base", "new", "of total", "interval",
		  "verdict");
	for_each_cpu_part(cmp->cpu, part)
		if (!cpu_part_is_minor(cmp->cpu, part))
			print_part(&table, cmp, part);
	table_end(&table);
	fputc('\n', out);
}

void note_cpu_time(struct strlist *notes, const struct comparison *cmp,
		   enum verbosity verbosity)
{
	static const char *const obstacles[NR_CPU_OBSTACLES] = {
		[CPU_RUN_WITHOUT_PROFILE] =
			"some of the runs have no profile; record them again",
		[CPU_CARRIED_ENGINE] =
			"a carried engine did work, and the profile knows only the running kernel's tree",
		[CPU_INCOMPLETE] =
			"a run's profile lacks a part of the time; its report says why",
		[CPU_EVENTS_DIFFER] =
			"the runs were not all sampled by the same event",
		[CPU_FEW_SAMPLES] =
			"a side has too few samples; record for longer, or with --sampling 100us",
	};
	const struct cpu_comparison *cpu = cmp->cpu;

	if (cpu_is_compared(cmp) && verbosity == VERBOSITY_FULL)
		add_note(
			notes,
			"The profile's CPU time is that of a %s traced run%s without the probes' time, from %s and %s samples. Its changes are in percent of the base's total.%s",
			cpu->evidence == CPU_BY_RUNS ? "median" : "mean",
			cpu->is_for_equal_work ? ", scaled to equal work," : "",
			count_text(cpu->sides[BASE].samples),
			count_text(cpu->sides[NEW].samples),
			cpu->evidence == CPU_TENTATIVE ?
				phrase(" On this clock its verdicts need %d runs a side, of one layout.",
				       CPU_ENOUGH_RUNS) :
				"");
	else if (obstacles[cpu->obstacle])
		add_note(notes, "CPU time is not compared: %s.",
			 obstacles[cpu->obstacle]);
}
