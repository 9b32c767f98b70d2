/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PREEMPTION_H
#define TRACE_PREEMPTION_H

/*
 * While a task is preempted inside an fentry or raw tracepoint program, its CPU
 * skips that program. These say where that can happen. They choose among probes;
 * what a probe misses is counted whatever they say.
 */

#include "trace/session.h"

/* Whether the kernel's own code, and so an fentry program, can be preempted. */
bool kernel_is_preemptible(void);

bool raw_programs_are_preemptible(struct session *session);

#endif
