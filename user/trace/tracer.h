/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_TRACER_H
#define TRACE_TRACER_H

/* Turns what the running kernel does into a recording. */

#include "model/recording.h"
#include "trace/target.h"

struct trace_options {
	struct target target;
	bool counts_only;
	/* SOURCE_NONE takes the best that the kernel accepts. */
	enum source store_source, call_source;
};

struct tracer;

/*
 * Attaches and calibrates. A subject that cannot be observed is only named as
 * such in the recording, unless its source was asked for or nothing is left.
 */
struct tracer *tracer_create(const struct trace_options *options,
			     struct error *err);
void tracer_destroy(struct tracer *tracer);

/* Every probe starts and stops counting at one instant. */
void tracer_start(struct tracer *tracer);
void tracer_stop(struct tracer *tracer);

/* Sets @rec's series and duration to the totals so far. */
void tracer_read(struct tracer *tracer, struct recording *rec);
/* After the stop: the final totals, with the losses and the limits. */
void tracer_finish(struct tracer *tracer, struct recording *rec);

/* What came of trying one source on one subject. */
struct trial {
	const char *subject;
	enum source source;
	bool works, calibrated;
	uint64_t probe_ns;
	struct error why_not;
};

/* Tries every source, each subject's best first. The caller frees the array. */
struct trial *tracer_survey(size_t *count, struct error *err);

#endif
