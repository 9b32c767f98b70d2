/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_PADDER_H
#define PROCESS_PADDER_H

/*
 * The process that pads a command's programs. It learns of each exec from
 * exec_filter.h, traces that thread until the new program is padded, and lets go.
 * Only a shell stays traced.
 */

#include <sys/types.h>

#include "process/padding.h"

/* The usual vm.mmap_min_addr. The VMAs are single pages, side by side from here up. */
#define PADDING_START 0x10000UL
#define MAX_PADDING_WARNINGS 8

/* In memory that the padder shares with the process that started it. */
struct padder {
	uint64_t vmas_each; /* to give each program */

	/* The padder writes the rest. */
	pid_t pid; /* once it has attached to the command */
	struct padding_totals totals;
	unsigned int nr_warnings;
	struct error warnings[MAX_PADDING_WARNINGS];
};

/*
 * Attaches to @command, or leaves a warning and ends. Either way it then closes
 * the files that it inherited. It ends with the last process that has the filter.
 */
_Noreturn void padder_run(struct padder *padder, pid_t command, int listener);

/* Fails for the errno of a request that needs the right to trace @thread. */
int padder_cannot_trace(pid_t thread, const char *what, struct error *err);

#endif
