/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_BATCH_H
#define CMD_BATCH_H

/* Many runs with one attach, into a new folder: for "record --repeat" and "sweep". */

#include "cmd/recorder.h"

struct batch {
	/* Set these first. The folder is @options->output. */
	const struct record_options *options;
	unsigned int count;
	bool is_sweep; /* run N has layout N */

	struct recorder *recorder;
	struct run *runs;
	unsigned int next; /* the index of the next traced run */
	/* How many untraced runs succeeded, and why the one after them failed */
	unsigned int nr_untraced;
	struct error untraced_failure;
};

/* Makes the folder, and the untraced runs if there are any. */
int batch_open(struct batch *batch, struct error *err);

/*
 * Makes the next run, and sets *@run, which lasts until the next call. If the run
 * cannot be made at all, it fails, with the status to exit with in *@run.
 */
int batch_run(struct batch *batch, const struct run **run, struct error *err);

/* The file for the run of this index. It is a phrase. */
const char *batch_file(const struct batch *batch, unsigned int index);
/* Saves the run that was made last. */
int batch_save(const struct batch *batch, struct error *err);

/* Whether a signal asks us to make no more runs. */
bool batch_is_interrupted(const struct batch *batch);

/* If that has left some runs unmade, the program ends here, by that signal. */
void batch_close(struct batch *batch, bool is_complete);

#endif
