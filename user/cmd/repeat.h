/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_REPEAT_H
#define CMD_REPEAT_H

/* What "sweep" and "ab" share: both record one command many times, into a folder. */

#include "base/error.h"
#include "base/strlist.h"

/* The most runs, and the most layouts: file names have four digits for each. */
#define MAX_REPEATS 10000

/* For getopt_long() */
enum {
	REPEAT_OUTPUT = 'o',
	REPEAT_LAYOUTS = 'l',
	REPEAT_TIMING = 'T',
	REPEAT_AS_USER = 'U',
};

struct repeat {
	const char *folder;
	uint64_t layouts;
	struct strlist record_options; /* as typed, for "record" to check */
	char **command;
};

int repeat_set_option(struct repeat *repeat, int option, const char *value,
		      struct error *err);

/* Ends the command line of a "record" or a "sweep" that writes to @output. */
void repeat_add_arguments(const struct repeat *repeat, const char *output,
			  struct strlist *argv);

#endif
