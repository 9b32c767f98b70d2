/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_TRACER_H
#define TRACE_TRACER_H

/* Turns what the running kernel does into a recording. */

#include "model/recording.h"
#include "trace/options.h"

struct tracer;

/*
 * Attaches and calibrates. An operation that cannot be observed is only named as
 * such in the recording, unless its source was asked for or nothing is left.
 */
struct tracer *tracer_create(const struct trace_options *options,
			     struct error *err);
void tracer_destroy(struct tracer *tracer);

/* Every probe starts and stops counting at one instant. */
void tracer_start(struct tracer *tracer);
void tracer_stop(struct tracer *tracer);

/*
 * After a stop: forgets all that was counted, so that the next start begins a new
 * recording. If the target is a command, @command is its next process, not yet released.
 */
void tracer_reset(struct tracer *tracer, pid_t command);

/* Sets @rec's series and duration to the totals so far. */
void tracer_read(struct tracer *tracer, struct recording *rec);
/* The same with the profile, the losses and the limits, which @rec must not have yet. */
void tracer_snapshot(struct tracer *tracer, struct recording *rec);
/* After the stop: that, with the stacks and the slow events. */
void tracer_finish(struct tracer *tracer, struct recording *rec);

#endif
