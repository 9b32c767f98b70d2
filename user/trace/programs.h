/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROGRAMS_H
#define TRACE_PROGRAMS_H

/* The BPF objects that are built into the program. */

#include "base/base.h"

enum programs {
	PROGRAMS_BREAKPOINT,
	PROGRAMS_CGROUP,
	PROGRAMS_CLASSIC,
	PROGRAMS_CONTENTION,
	PROGRAMS_ENGINE,
	PROGRAMS_FOLLOW,
	PROGRAMS_IOVA,
	PROGRAMS_MODULE,
	PROGRAMS_TRACEPOINT,
};

/* The ELF file, with or without the code for stacks and slow events. */
const void *programs_bytes(enum programs programs, bool detail, size_t *size);

#endif
