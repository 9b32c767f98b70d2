/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_PERF_EVENTS_H
#define TRACE_PROBE_PERF_EVENTS_H

/* Breakpoints on kernel addresses, and samplers, that each run a program. */

#include "base/base.h"

/* Perf events that are enabled, read and closed together. */
struct perf_events {
	int *fds;
	size_t count;
};

/* A quick test; if not, errno says why. */
bool breakpoints_allowed(void);

/*
 * Adds a breakpoint to the group of @cpu; else -1 and errno. The first is the leader,
 * and starts disabled. The others are on whenever it is, so that one call to that
 * CPU switches all of them at the same instant.
 */
int perf_events_add_breakpoint(struct perf_events *group, uint64_t address,
			       int cpu, int program);

enum sample_unit {
	SAMPLE_BY_CYCLES,
	SAMPLE_BY_CLOCK,
};

/* Adds a disabled event that fires after each @period of cycles or nanoseconds. */
int perf_events_add_sampler(struct perf_events *events, enum sample_unit unit,
			    uint64_t period, int cpu, int program);
/* Of this CPU while it is busy; 0 if it has no counter to spare, or one that stands still. */
double cycles_per_ns(void);

/* The leader alone, or nothing if @group is empty. It is for the next three. */
struct perf_events perf_events_leader(const struct perf_events *group);
void perf_events_enable(const struct perf_events *events, bool enable);
/* How often they were hit, whether or not their program then ran. */
uint64_t perf_events_hits(const struct perf_events *events);
/* Taking a CPU offline ends its breakpoints for good. Ask while they are enabled. */
bool perf_events_alive(const struct perf_events *events);
/* Closes all but the first @keep. */
void perf_events_trim(struct perf_events *events, size_t keep);

#endif
