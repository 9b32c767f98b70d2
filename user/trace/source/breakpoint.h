/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SOURCE_BREAKPOINT_H
#define TRACE_SOURCE_BREAKPOINT_H

#include "trace/probe/probe.h"

/* For a probe of breakpoint_source that has been calibrated, but not attached. */

/*
 * There are more call sites than registers, so this sees which ones processes use.
 * The thread must be pinned to @cpu, and no CPU may have breakpoints.
 */
int breakpoints_find_callers(struct probe *probe, int cpu, struct error *err);

/* Gives @cpu its breakpoints, turned off. */
int breakpoints_add(struct probe *probe, int cpu, struct error *err);
void breakpoints_remove(struct probe *probe, int cpu);
/* From another CPU, it makes one call to @cpu. */
void breakpoints_enable(struct probe *probe, int cpu, bool enable);

/* For an attached probe. */

/* The descriptor of the program at the start of each store. */
int breakpoints_entry_program(const struct probe *probe);
/* Puts @program there instead, which must go on to that one. */
int breakpoints_divert(struct probe *probe, int program, struct error *err);
/* The hits since the start for which the kernel ran no program. */
uint64_t breakpoints_dropped(const struct probe *probe);

/* Adds what limits the durations. Returns how many stores had no register. */
uint64_t breakpoints_add_caveats(struct probe *probe, struct recording *rec);

#endif
