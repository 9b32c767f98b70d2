/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_RECORDER_H
#define CMD_RECORDER_H

/* Makes any number of recordings, one after another, with one attach. */

#include "cmd/record_options.h"
#include "process/untraced.h"

enum run_ending {
	ENDED_BY_ITSELF, /* with its command, or when the reader left */
	ENDED_BY_DURATION,
	ENDED_BY_SIGNAL,
	ENDED_BY_TARGET, /* the process of -p has exited */
};

struct run {
	/* The caller sets these. */
	int64_t layout; /* -1 for none */
	struct untraced_result untraced; /* or zeros; its output moves to @rec */
	bool is_last; /* no later run needs the same standard input */

	struct recording *rec; /* the caller's to destroy, also after a failure */
	struct pace pace; /* of its untraced and its traced run */
	enum run_ending ending;
	int status; /* the command's, or 0 if the duration ended it */
};

struct recorder;

/* It attaches nothing yet, and keeps @options. */
struct recorder *recorder_create(const struct record_options *options,
				 struct error *err);
void recorder_destroy(struct recorder *recorder);

/* Fills @run->untraced. Probes stay attached, so all of these must come first. */
int recorder_run_untraced(struct recorder *recorder, struct run *run,
			  struct error *err);

/*
 * The first call attaches, and from then on SIGINT, SIGTERM and SIGHUP only end
 * the run. After a failure, @run->status is the status to exit with.
 */
int recorder_run(struct recorder *recorder, struct run *run, struct error *err);

/*
 * With -i, prints what the run has added since the last lines. If the reader has
 * stalled it prints nothing, and the next lines cover this interval too.
 */
void recorder_print_interval(struct recorder *recorder);

/* Which signal has asked for an end, during a run or since; else 0. */
int recorder_stop_signal(struct recorder *recorder);

#endif
