/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_PIDS_H
#define PROCESS_PIDS_H

/* What the kernel tells of a process, by its id. */

#include <sys/types.h>

#include "base/base.h"

struct pids {
	pid_t *items;
	size_t count;
};

bool pids_have(const struct pids *pids, pid_t pid);

/* There are none if the kernel lacks CONFIG_PROC_CHILDREN. The caller frees them. */
struct pids children_of(pid_t parent);

/* Of all its threads, without its children. 0 if it is gone. */
uint64_t cpu_ns_of(pid_t pid);

#endif
