/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_REPEATED_INPUT_H
#define PROCESS_REPEATED_INPUT_H

/*
 * Gives each run of a command the same standard input. A file is rewound. What
 * the runs read from a pipe or a socket is kept, and fed to the later ones. A
 * terminal is left to its user.
 */

#include "base/error.h"

struct replay;

struct replay *replay_create(void);
/* Ends the run, if one is under way. @replay may be NULL. */
void replay_destroy(struct replay *replay);

/* Sets *@input to the descriptor that the next run should read. */
int replay_begin_run(struct replay *replay, bool is_last, int *input,
		     struct error *err);

/* Fails if what the run read could not be kept for the next. */
int replay_end_run(struct replay *replay, struct error *err);

#endif
