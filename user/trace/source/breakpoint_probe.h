/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SOURCE_BREAKPOINT_PROBE_H
#define TRACE_SOURCE_BREAKPOINT_PROBE_H

/* What breakpoint.c and breakpoint_cost.c share. */

#include "trace/probe/perf_events.h"
#include "trace/source/breakpoint.h"

#include "breakpoint.skel.h"

struct breakpoint_probe {
	struct probe probe;
	struct breakpoint_bpf *skel;
	uint64_t function;
	int first_program; /* on_entry, or one that goes on to it */
	/* Where the function returns to, the most needed first. */
	uint64_t callers[MAX_RETURN_SITES];
	unsigned int nr_callers, nr_with_breakpoint;
	/* For each CPU: the entry's breakpoint, which leads, and the callers'. */
	struct perf_events *groups;
	bool cpu_went_offline;
	uint64_t hits_at_start, runs_at_start;
};

/* Sums one counter over the CPUs. */
uint64_t breakpoints_read_counter(const struct probe *probe,
				  enum breakpoint_counter which);

/* Fails, with the cause and the remedy for errno. */
int breakpoints_refused(struct error *err);

/* Makes some stores with these breakpoints, and then removes them. */
void breakpoints_exercise(struct perf_events *group);

/* The source's calibrate step. */
int breakpoint_calibrate(struct probe *probe, struct error *err);

#endif
