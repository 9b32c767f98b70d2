/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_CHILD_H
#define PROCESS_CHILD_H

/* A command that is forked now and runs later, so that probes can await it. */

#include <sys/types.h>

#include "base/error.h"

struct child {
	/* Set these first, if at all. */
	bool as_invoker;
	int input, output; /* descriptors for its standard input and output */

	pid_t pid; /* 0 once reaped */
	int socket;
	const char *program;
	int status; /* as a shell reports it, once reaped */
};

int child_fork(struct child *child, char *const argv[], struct error *err);

/* Lets it exec. If that fails it is reaped, with status 126 or 127. */
int child_release(struct child *child, struct error *err);

/* Both of the above. */
int child_start(struct child *child, char *const argv[], struct error *err);

/* Reaps it, and returns its status. */
int child_wait(struct child *child);

/* Whether it has ended, in which case it is reaped. */
bool child_ended(struct child *child);

/* Once it is reaped: whether any of its descendants is still running. */
bool child_left_orphans(void);

/*
 * If it is running: sends @signal unless that is 0, allows a short while, kills
 * and reaps it, and sends SIGTERM to its descendants.
 */
void child_end(struct child *child, int signal);

#endif
