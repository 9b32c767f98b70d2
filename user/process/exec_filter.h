/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_EXEC_FILTER_H
#define PROCESS_EXEC_FILTER_H

/*
 * A seccomp filter that holds up each exec, in a process and all its descendants,
 * until a listener lets it go on. Unlike a tracer that follows forks, it adds
 * nothing to a fork, a new thread or a signal. All three return -1 with errno.
 */

#include <sys/types.h>

#include "base/base.h"

struct held_exec {
	uint64_t id;
	pid_t thread;
};

/* For good. Returns the listener's descriptor; once that is closed, every exec fails. */
int exec_filter_install(void);

/* Waits for an exec. It fails if a signal has taken the thread away meanwhile. */
int exec_filter_receive(int listener, struct held_exec *exec);
int exec_filter_release(int listener, const struct held_exec *exec);

#endif
