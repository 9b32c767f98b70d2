/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROFILE_PROFILER_H
#define TRACE_PROFILE_PROFILER_H

/* Samples the target's CPU time, and sorts it into activities. See docs/profile.md. */

#include "model/recording.h"
#include "trace/session.h"

struct profiler;

/* After every probe is attached, so that it knows their code. */
struct profiler *profiler_create(struct session *session, struct error *err);
void profiler_destroy(struct profiler *profiler);

/* A start forgets what was counted before. */
void profiler_start(struct profiler *profiler);
void profiler_stop(struct profiler *profiler);

/* EVENT_CYCLES or EVENT_CPU_CLOCK */
const char *profiler_event(const struct profiler *profiler);
/* Replaces @profile with the totals so far. */
void profiler_read(const struct profiler *profiler, struct profile *profile);
/* What taking the target's samples has cost so far. */
uint64_t profiler_added_ns(const struct profiler *profiler);
/* Gives @series the samples in the path that has this tally; see bpf/open_path.h. */
void profiler_read_open_path(const struct profiler *profiler,
			     unsigned int tally, struct series *series);

#endif
