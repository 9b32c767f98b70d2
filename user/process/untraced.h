/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_UNTRACED_H
#define PROCESS_UNTRACED_H

/*
 * Runs a command once with no probe attached, for its own speed. In that run
 * alone, MAPLESCOPE_RESULTS names a file, to which each workload of "maplescope
 * bench" adds a line: its operations and their nanoseconds.
 */

#include "base/error.h"

/*
 * @ns and @ops are the sums of those lines. If there are none, @ns is how long
 * the command ran, and @ops is 0. It reads the descriptor @input, and its output
 * is not shown. A process may call this only once.
 */
int untraced_run(char *const command[], bool as_invoker, int input,
		 uint64_t *ns, uint64_t *ops, struct error *err);

/* For a workload: adds its line, if this is such a run. */
void untraced_add_result(uint64_t ops, uint64_t ns);

#endif
