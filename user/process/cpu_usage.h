/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_CPU_USAGE_H
#define PROCESS_CPU_USAGE_H

/*
 * The CPU time of a command and its descendants, whether it waits for them or not.
 * Only a process whose parent ignores SIGCHLD is missed: the kernel adds its time to
 * nobody's.
 */

#include "process/pids.h"

struct cpu_usage {
	uint64_t reaped_ns; /* of the children that we had reaped before */
	struct pids earlier_children; /* they are not the command's */
};

/* Call it before the command is forked. */
void cpu_usage_start(struct cpu_usage *usage);

/* For when it has been reaped. Those still running count with their time so far. */
uint64_t cpu_usage_finish(struct cpu_usage *usage);

#endif
