/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PLAN_H
#define TRACE_PLAN_H

/* Works out from the table of operations which probes there are to be. */

#include "ops/ops.h"
#include "trace/session.h"
#include "trace/source/source.h"

/* One probe to be made, with the first of the sources that works. */
struct probe_plan {
	/* It also observes any later operations that have the same op->sources. */
	const struct operation *op;
	const struct ms_engine_info *engine;
	const struct source *const *sources; /* best first, ending with NULL */
	const char *function; /* for a source that can probe any */
};

/*
 * For every engine, in the order of the table. @ops is as in trace_options. The
 * caller frees the array.
 */
struct probe_plan *plan_probes(const struct session *session, uint32_t ops,
			       size_t *count);

/* Whether the engine is other than the running kernel's own code. */
bool is_carried(const struct ms_engine_info *engine);

/* Whether a task can be preempted inside an fentry program, and kprobe.multi exists. */
bool prefers_kprobes(const struct session *session);

/* Finds or makes one of the engine's series, and gives it its path's function. */
struct series *engine_series(struct recording *rec,
			     const struct ms_engine_info *engine,
			     const struct operation *op, const char *tree,
			     const char *path, const char *function);

#endif
