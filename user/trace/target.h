/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_TARGET_H
#define TRACE_TARGET_H

/* Whose stores are recorded. */

#include <sys/types.h>

#include "base/error.h"
#include "bpf/shared.h"

struct target {
	enum target_kind kind;
	pid_t pid; /* of TARGET_PID or TARGET_COMMAND */
	const char *name; /* of TARGET_COMM, or the path of TARGET_CGROUP */
};

/* The target in the words of a recording. The caller frees them. */
char *target_describe(const struct target *target);

/* A descriptor that becomes readable when the process has exited, or -1. */
int target_open_pid(pid_t pid, struct error *err);

struct children {
	unsigned int count;
	pid_t first;
	char first_name[COMM_SIZE];
};

/* The children that a process has now, other than this process. */
struct children target_children(pid_t parent);

#endif
