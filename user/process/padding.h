/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_PADDING_H
#define PROCESS_PADDING_H

/*
 * Gives each program that a command runs some more VMAs below its text, before
 * its first instruction. docs/layouts.md says why, how, and at what cost.
 */

#include <sys/types.h>

#include "base/error.h"

struct padder;

/* Over all the programs of a command */
struct padding_totals {
	uint64_t vmas;
	uint64_t cpu_ns; /* that they spent on mapping those */
};

/*
 * For the child that will exec the command. Returns a descriptor of its own, which
 * it must close between padding_start() and its exec; or -errno.
 */
int padding_prepare(void);

/* For its parent. @prepared is what padding_prepare() returned. */
struct padder *padding_start(pid_t command, int prepared, uint64_t vmas_each,
			     struct error *err);

/*
 * Warns of programs that were not padded, and frees @padder. Processes that are
 * left running can still exec.
 */
struct padding_totals padding_finish(struct padder *padder);

/* How many VMAs this program was given. */
uint64_t padding_received(void);

#endif
