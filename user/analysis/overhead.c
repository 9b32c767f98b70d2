// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "analysis/figures.h"
#include "analysis/overhead.h"

/* Beyond this share of the CPU time, an error of a tenth moves the ratio by half. */
#define MOST_OF_COMMAND 0.75

/* The CPU time was taken with the probes on, so it holds what they added. */
static void set_against_command(struct overhead *overhead,
				const struct recording *rec)
{
	double added = (double)rec->added.ns, cpu = (double)rec->command_cpu_ns;

	if (added > cpu) {
		overhead->kind = OVERHEAD_EXCEEDS_COMMAND;
	} else if (added > MOST_OF_COMMAND * cpu) {
		overhead->kind = OVERHEAD_MOST_OF_COMMAND;
	} else {
		overhead->kind = OVERHEAD_OF_COMMAND;
		overhead->ratio = added / (cpu - added);
	}
}

static void set_against_duration(struct overhead *overhead,
				 const struct recording *rec)
{
	if (rec->clock == CLOCK_KIND_INSTRUCTIONS || !rec->duration_ns) {
		overhead->kind = OVERHEAD_ALONE;
		return;
	}
	overhead->ratio = (double)rec->added.ns / (double)rec->duration_ns;
	overhead->kind = overhead->ratio > rec->machine.cpus ?
				 OVERHEAD_EXCEEDS_MACHINE :
				 OVERHEAD_OF_CPUS;
}

struct overhead overhead_of(const struct recording *rec)
{
	struct overhead overhead = {};
	/* With -a, -p, --cgroup or --comm, a command only sets how long to record. */
	bool is_target = !strcmp(rec->target, "command");
	double events = 0, machine_wide = 0;

	recording_for_each_series(rec, series) {
		events += (double)series->count;
		machine_wide += series->machine_wide ? (double)series->count :
						       0;
		overhead.lower_bound |= coverage_has_loss(rec, series);
	}
	overhead.beyond_command = is_target &&
				  machine_wide > MOST_MISSING * events;
	if (!rec->added.known)
		overhead.kind = OVERHEAD_UNKNOWN;
	else if (!rec->added.ns)
		overhead.kind = OVERHEAD_NO_EVENTS;
	else if (is_target && rec->command_cpu_ns && !overhead.beyond_command)
		set_against_command(&overhead, rec);
	else
		set_against_duration(&overhead, rec);
	return overhead;
}
