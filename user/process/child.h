/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_CHILD_H
#define PROCESS_CHILD_H

/* A command that is forked now and runs later, so that probes can await it. */

#include <sys/types.h>

#include "base/error.h"
#include "process/padding.h"
#include "process/start_state.h"

/* From asking a process to end, until it is killed */
#define CHILD_GRACE_NS (3 * NSEC_PER_SEC)

struct child {
	/* Set these first, if at all. */
	bool as_invoker;
	bool ends_with_parent; /* it gets SIGTERM if we are killed */
	int input, output, errors; /* descriptors for its streams; 0 for ours */
	const char *variable; /* NAME=VALUE, to add to its environment */
	const struct start_state *start_state; /* to inherit in place of ours */
	/* For a layout sweep: each program that it runs gets so many more VMAs. */
	bool is_padded;
	uint64_t padding;

	pid_t pid; /* 0 once reaped */
	int socket; /* carries its word that it is ready, ours to go, and exec's errno */
	const char *program;
	struct padder *padder;
	int status; /* as a shell reports it, once reaped */
	/* CPU time that is not the command's own: before its release, and on padding */
	uint64_t cpu_before_ns;
	uint64_t cpu_ns; /* the rest, with the children that it waited for */
	uint64_t padded_vmas; /* in all its programs, once reaped */
};

int child_fork(struct child *child, char *const argv[], struct error *err);

/* Lets it exec. If that fails it is reaped, with status 126 or 127. */
int child_release(struct child *child, struct error *err);

/* Waits until it has ended, and returns its status. */
int child_wait(struct child *child);

/* All three of the above. Returns its status, or -1 if it cannot be run. */
int child_run(struct child *child, char *const argv[], struct error *err);

/* Fails for the errno of a fork(), or of making a descriptor for one. */
int cannot_start(const char *program, struct error *err);

/* Whether it has ended, in which case it is reaped. */
bool child_ended(struct child *child);
/* The same, after waiting up to @ns for that. */
bool child_ends_within(struct child *child, uint64_t ns);

/*
 * If it is running: sends @signal unless that is 0, allows a short while, kills
 * and reaps it, and sends SIGTERM to its descendants.
 */
void child_end(struct child *child, int signal);

/* Ends this process by a signal, so that a shell sees it as interrupted. */
_Noreturn void die_of(int signal_number);

#endif
