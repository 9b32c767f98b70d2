/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_FORK_COST_H
#define TRACE_PROBE_FORK_COST_H

/*
 * fork() makes a store for each VMA. These learn what the probes on stores add to
 * that, by forking this process. They are the measure steps of a struct op_sources.
 */

#include "trace/session.h"

void fork_cost_measure_bare(struct session *session);
/* Fills vma_costs in bpf/dup_mmap.bpf.c, which must be loaded. */
void fork_cost_measure_probed(struct session *session);

#endif
