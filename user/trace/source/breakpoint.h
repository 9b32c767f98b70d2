/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SOURCE_BREAKPOINT_H
#define TRACE_SOURCE_BREAKPOINT_H

#include "trace/probe/probe.h"

/* Turns the registers of a probe made from breakpoint_source on or off. */
void breakpoints_enable(struct probe *probe, bool enable);

/* Adds what limits the durations. Returns how many stores had no register. */
uint64_t breakpoints_add_caveats(struct probe *probe, struct recording *rec);

#endif
