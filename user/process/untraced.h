/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_UNTRACED_H
#define PROCESS_UNTRACED_H

/* Runs a command once with no probe attached, for its own speed. */

#include "base/error.h"

/*
 * If it prints result lines as "maplescope bench" does, these are their sums.
 * Otherwise @ns is how long it ran, and @ops is 0. It reads the descriptor
 * @input, and its output is not shown.
 */
int untraced_run(char *const command[], bool as_invoker, int input,
		 uint64_t *ns, uint64_t *ops, struct error *err);

#endif
