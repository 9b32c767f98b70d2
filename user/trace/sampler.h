/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SAMPLER_H
#define TRACE_SAMPLER_H

/* Samples the clock, for the paths that the tracepoints open and never close. */

#include "trace/events.h"
#include "trace/probe.h"

/* Adds a disabled event on each CPU. The object has loaded its "on_tick". */
int sampler_attach(struct probe *probe, struct events *events,
		   struct error *err);

/* Gives @series its samples. */
void sampler_read(const struct probe *probe, struct series *series);

#endif
