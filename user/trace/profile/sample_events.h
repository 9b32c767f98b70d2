/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROFILE_SAMPLE_EVENTS_H
#define TRACE_PROFILE_SAMPLE_EVENTS_H

/* The perf events that run the profile's program, one on each CPU. */

#include "base/error.h"
#include "trace/probe/perf_events.h"

struct sample_events {
	/* Set these first. */
	int program, nr_cpus;
	uint64_t period_ns;
	const bool *spared; /* for each possible CPU, whether to leave it alone */

	bool by_cycles; /* and not by the CPU clock */
	struct perf_events events;
	bool *sampled; /* for each possible CPU */
	bool cpu_went_offline;
};

/* They start disabled. Close them even if this fails. */
int sample_events_open(struct sample_events *self, struct error *err);
void sample_events_close(struct sample_events *self);

void sample_events_start(struct sample_events *self);
void sample_events_stop(struct sample_events *self);

/* Fails if some CPU has gone unsampled since the start. */
int sample_events_check(const struct sample_events *self, struct error *err);

#endif
