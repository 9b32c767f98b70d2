/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_UNTRACED_H
#define PROCESS_UNTRACED_H

/*
 * Runs a command once with no probe attached, for its own speed. In that run
 * alone, MAPLESCOPE_RESULTS names a file, to which each workload of "maplescope
 * bench" adds a line: its operations and their nanoseconds.
 */

#include "process/child.h"

/* The sums of those lines. If there are none: how long the command ran, and 0. */
struct untraced_speed {
	uint64_t ns, ops;
};

/* Runs @command as @child, but does not show its output. */
int untraced_run(struct child *child, char *const command[],
		 struct untraced_speed *speed, struct error *err);

/* For a workload: adds its line, if this is such a run. */
void untraced_add_result(uint64_t ops, uint64_t ns);

#endif
