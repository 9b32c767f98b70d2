/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_SAMPLER_H
#define TRACE_PROBE_SAMPLER_H

/* Samples the clock, for the paths that the tracepoints open and never close. */

#include "trace/probe/perf_events.h"
#include "trace/probe/probe.h"

/* Tells the programs where those paths' code is. */
int sampler_find_code(struct session *session, struct error *err);

/* Adds a disabled event on each CPU. */
int sampler_attach(struct probe *probe, struct bpf_program *on_tick,
		   struct perf_events *events, struct error *err);

/* Gives @series the samples of the path that has this tally. */
void sampler_read(const struct probe *probe, unsigned int tally,
		  struct series *series);

#endif
