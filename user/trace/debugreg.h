/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_DEBUGREG_H
#define TRACE_DEBUGREG_H

/* Hardware execute breakpoints on kernel addresses, each running a program. */

#include "util/base.h"

#define THIS_THREAD (-1)

/* Perf events that are enabled, read and closed together. */
struct debugregs {
	int *fds;
	size_t count;
};

/* A quick test; if not, errno says why. */
bool debugregs_allowed(void);

/* Adds a disabled breakpoint on @cpu or THIS_THREAD; else -1 and errno. */
int debugregs_add(struct debugregs *regs, uint64_t address, int cpu,
		  int program);
void debugregs_enable(const struct debugregs *regs, bool enable);
/* How often they were hit, whether or not their program then ran. */
uint64_t debugregs_hits(const struct debugregs *regs);
/* Taking a CPU offline ends its breakpoints for good. Ask while they are enabled. */
bool debugregs_alive(const struct debugregs *regs);
/* Closes all but the first @keep. */
void debugregs_trim(struct debugregs *regs, size_t keep);

#endif
