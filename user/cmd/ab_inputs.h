/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_AB_INPUTS_H
#define CMD_AB_INPUTS_H

/*
 * The inputs of "ab" are what its runs depend on: maplescope, the kernels and
 * engines, and the files that the command names. Runs may be compared only if
 * these were the same for all. A list of inputs has lines of "DIGEST NAME".
 */

#include <time.h>

#include "base/error.h"
#include "base/strlist.h"

/* Adds the files and programs that @command names. */
int inputs_add_files(struct strlist *inputs, char *const command[],
		     struct error *err);

/* Takes out those that a guest has written since @start, and says so. */
void inputs_drop_written(struct strlist *inputs, char *const command[],
			 struct timespec start);

/* A phrase that names those of @before that are not so @now; "" if none. */
const char *inputs_changed(const struct strlist *before,
			   const struct strlist *now);

#endif
