/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SAMPLER_H
#define TRACE_SAMPLER_H

/* Samples the clock, for the paths that the tracepoints open and never close. */

#include "trace/events.h"
#include "trace/probe.h"

/*
 * object_load(), with "on_tick". Meanwhile it finds the paths' code, which takes
 * as long, and fills @why_not if it cannot.
 */
int sampler_load(struct probe *probe, struct error *why_not);

/* Adds a disabled event on each CPU. */
int sampler_attach(struct probe *probe, struct events *events,
		   struct error *err);

/* Gives @series its samples. */
void sampler_read(const struct probe *probe, struct series *series);

#endif
