/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_ATTEMPT_H
#define TRACE_ATTEMPT_H

/* Chooses among the sources of a plan, by trying them. */

#include "trace/probe/probe.h"

/* A plan, and what came of it. */
struct attempt {
	struct probe_plan plan;
	struct probe *probe; /* NULL if no source works */
	/* The best source that was tried and not taken, or NULL; and why. */
	const struct source *passed_over;
	struct error why;
};

/*
 * Attaches the best source that works. Fails only if a demanded one does not, or
 * if memory is short.
 */
int attempt_sources(struct attempt *attempt, struct session *session,
		    const struct trace_options *options, struct error *err);

/* Says so in the recording if the probe is not of the best source. */
void attempt_add_note(const struct attempt *attempt, struct recording *rec);

#endif
