/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_EVENTS_H
#define TRACE_EVENTS_H

/* Breakpoints on kernel addresses, and clock ticks, that each run a program. */

#include "base/base.h"

#define THIS_THREAD (-1)

/* Perf events that are enabled, read and closed together. */
struct events {
	int *fds;
	size_t count;
};

/* A quick test; if not, errno says why. */
bool breakpoints_allowed(void);

/* Adds a disabled breakpoint on @cpu or THIS_THREAD; else -1 and errno. */
int events_add_breakpoint(struct events *events, uint64_t address, int cpu,
			  int program);
int events_add_clock(struct events *events, uint64_t period_ns, int cpu,
		     int program);
void events_enable(const struct events *events, bool enable);
/* How often they were hit, whether or not their program then ran. */
uint64_t events_hits(const struct events *events);
/* Taking a CPU offline ends its breakpoints for good. Ask while they are enabled. */
bool events_alive(const struct events *events);
/* Closes all but the first @keep. */
void events_trim(struct events *events, size_t keep);

#endif
