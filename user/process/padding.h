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

/*
 * For the child that will exec the command. Returns a descriptor of its own, which
 * it must close between padding_start() and its exec; or -errno.
 */
int padding_prepare(void);

/* For its parent. @prepared is what padding_prepare() returned. */
struct padder *padding_start(pid_t command, int prepared, uint64_t vmas_each,
			     struct error *err);

/*
 * Warns of programs that were not padded, frees @padder, and returns the VMAs
 * that were added. Processes that are left running can still exec.
 */
uint64_t padding_finish(struct padder *padder);

/* How many VMAs this program was given. */
uint64_t padding_received(void);

#endif
