/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REPLAY_WATCHED_H
#define REPLAY_WATCHED_H

/* A child process that runs other people's code, which may crash or hang. */

#include <sys/types.h>

#include "base/error.h"
#include "shim/player.h"

struct watched {
	/* Set these first. */
	const struct progress *progress; /* in memory that the child shares */
	uint64_t patience_ns; /* of its CPU time with no progress */

	pid_t pid;
	int output; /* a file that has what it printed */
};

/* How a source went wrong. The strings are phrases. */
struct fault {
	const char
		*what; /* "crashed (Segmentation fault)"; NULL if nothing did */
	const char *output; /* what it printed, such as a sanitizer's report */
};

/* As fork(). The child dies with us, and leaves no core. */
pid_t watched_fork(struct watched *child, struct error *err);
/* For the child, once it has no more files to write: drops what it prints beyond 1 MiB. */
void watched_limit_output(void);
/* Waits until it ends, or kills it when it hangs. */
struct fault watched_wait(struct watched *child);

#endif
