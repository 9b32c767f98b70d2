/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_SCRIPT_H
#define PROCESS_SCRIPT_H

/*
 * Runs the shell scripts that fetch kernels, build modules and run guests. They
 * parse nothing, and all get their input in the same way:
 *
 * - An option NAME is the variable OPTION_NAME. A flag is "yes" or empty, and a
 *   value that was not given is empty. The caller lists every option that the
 *   script reads, so none can be inherited from the user's environment, and
 *   scripts/lib/common.sh keeps them from the programs that the script runs.
 * - The one list that a script works on (a command, patches, kernels) is its
 *   arguments.
 * - MAPLESCOPE is the path of this program.
 *
 * No shell reads any of these as code.
 */

#include "process/child.h"

/* An array of these ends with an empty one. */
struct script_option {
	const char *name;
	const char *value; /* or NULL */
};

#define SCRIPT_FLAG(is_set) ((is_set) ? "yes" : NULL)

/* Runs scripts/@name, and ends as it does. Returns only on failure. */
int script_exec(const char *name, const struct script_option options[],
		char *const args[], struct error *err);

/*
 * Runs it, and sets *@output to a phrase of what it printed. Returns -1 if it
 * cannot be run, else its exit status: a script that fails says why itself.
 */
int script_read(const char *name, const struct script_option options[],
		char *const args[], const char **output, struct error *err);

/* The same in two steps, with other work between them. It is then finished or cancelled. */
int script_start(const char *name, const struct script_option options[],
		 char *const args[], struct child *child, struct error *err);
int script_finish(struct child *child, const char **output);
void script_cancel(struct child *child);

#endif
