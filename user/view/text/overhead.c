// SPDX-License-Identifier: GPL-2.0-only
/* The line that says how much the probes added to the workload. */

#include "analysis/overhead.h"
#include "view/text/report.h"
#include "view/words.h"

/* No more digits than an estimate deserves. */
static const char *percent_text(double ratio)
{
	if (ratio < 0.001)
		return "under 0.1%";
	return phrase("%.*f%%", ratio < 0.0095, 100 * ratio);
}

static const char *amount_text(const struct recording *rec, uint64_t ns)
{
	return phrase("%s%s", duration_text(rec->clock, (double)ns),
		      rec->clock == CLOCK_KIND_INSTRUCTIONS ? " instructions" :
							      "");
}

/* What follows the amount. */
static const char *proportion_text(const struct recording *rec,
				   const struct overhead *overhead)
{
	const char *cpu =
		duration_text(rec->clock, (double)rec->command_cpu_ns);

	switch (overhead->kind) {
	case OVERHEAD_OF_COMMAND:
		return phrase(", %s to the command's CPU time",
			      percent_text(overhead->ratio));
	case OVERHEAD_MOST_OF_COMMAND:
		return phrase(", most of the command's %s of CPU time", cpu);
	case OVERHEAD_OF_CPUS:
		if (overhead->ratio > 1)
			return phrase(", the time of %.1f CPUs",
				      overhead->ratio);
		return phrase(", %s of one CPU", percent_text(overhead->ratio));
	default:
		return "";
	}
}

static const char *estimate_text(const struct recording *rec,
				 const struct overhead *overhead)
{
	const char *added = amount_text(rec, rec->added.ns);

	switch (overhead->kind) {
	case OVERHEAD_UNKNOWN:
		return "not known: there is no estimate of what the probes added";
	case OVERHEAD_NO_EVENTS:
		return "the probes counted no event, so none is estimated";
	case OVERHEAD_EXCEEDS_COMMAND:
		return phrase(
			"unclear: the estimate, %s, exceeds the command's CPU time, %s",
			added,
			duration_text(rec->clock, (double)rec->command_cpu_ns));
	case OVERHEAD_EXCEEDS_MACHINE:
		return phrase(
			"unclear: the estimate, %s, exceeds the time that all CPUs had",
			added);
	default:
		return phrase("probes added %s %s%s%s",
			      overhead->lower_bound ? "at least" : "about",
			      added, proportion_text(rec, overhead),
			      overhead->beyond_command ?
				      ", with machine-wide events" :
				      "");
	}
}

const char *overhead_text(const struct recording *rec)
{
	struct overhead overhead = overhead_of(rec);

	return estimate_text(rec, &overhead);
}
