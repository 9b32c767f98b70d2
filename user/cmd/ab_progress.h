/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_AB_PROGRESS_H
#define CMD_AB_PROGRESS_H

/*
 * Shows on standard error where a run of "ab" is, and how long is left in all. It
 * goes by this machine's clock, as a guest's need not keep real time.
 */

#include <stdio.h>

#include "cmd/ab_estimate.h"
#include "process/child.h"

struct progress;

/* @layouts is 0 if the runs are not sweeps. */
struct progress *progress_create(size_t kernels, unsigned int layouts);
void progress_destroy(struct progress *progress);

/* Call it first, once for each run that is still to be made. */
void progress_plan_run(struct progress *progress, size_t kernel);

/*
 * Names the next run: "run 2 of 3 on 7.1". Unless it is @in_detail, that name and
 * the time left are all that is shown of it, and a terminal does not keep them.
 */
void progress_name_run(struct progress *progress, const char *name,
		       bool in_detail);

/*
 * As child_run(), for the guest of a run on @kernel. The guest must be able to
 * write to @folder. No unfinished line is left on the terminal.
 */
int progress_run_guest(struct progress *progress, size_t kernel,
		       const char *folder, struct child *guest,
		       char *const argv[], struct error *err);

/* The end of a line: "; about 4 min left in all", or nothing if it is unknown. */
void time_left_print(FILE *out, struct time_left left);

#endif
