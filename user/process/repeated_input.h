/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_REPEATED_INPUT_H
#define PROCESS_REPEATED_INPUT_H

/*
 * Gives each run of a command the same standard input. A file is rewound. What
 * the runs read from a pipe or a socket is kept, and fed to the later ones. A
 * terminal is left to its user.
 */

#include "base/error.h"

struct repeated_input;

struct repeated_input *repeated_input_create(void);
/* Ends the run, if one is under way. @input may be NULL. */
void repeated_input_destroy(struct repeated_input *input);

/* Sets *@fd to the descriptor that the next run should read. */
int repeated_input_begin_run(struct repeated_input *input, bool is_last,
			     int *fd, struct error *err);

/* Fails if what the run read could not be kept for the next. */
int repeated_input_end_run(struct repeated_input *input, struct error *err);

#endif
