/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_UNTRACED_H
#define PROCESS_UNTRACED_H

/*
 * Runs a command once with no probe attached, for its own speed. In that run
 * alone, MAPLESCOPE_RESULTS names a file, to which each workload of "maplescope
 * bench" adds a line: its operations and their nanoseconds.
 */

#include "process/output_reader.h"

struct untraced_result {
	/* The sums of those lines. If there are none: how long the command ran, and 0. */
	uint64_t ns, ops;
	uint64_t cpu_ns; /* see cpu_usage.h */
	double rate; /* or 0, if none was searched for */
	struct kept_output
		output; /* the caller's to free, unless the run fails */
};

/*
 * Runs @command as @child, and shows only its standard error. @rate may be NULL. If
 * the command fails or prints no rate, the end of its output is shown too.
 */
int untraced_run(struct child *child, char *const command[],
		 struct rate_search *rate, struct untraced_result *result,
		 struct error *err);

/* For a workload: adds its line, if this is such a run. */
void untraced_add_result(uint64_t ops, uint64_t ns);

#endif
