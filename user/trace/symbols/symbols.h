/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SYMBOLS_SYMBOLS_H
#define TRACE_SYMBOLS_SYMBOLS_H

/* Turns kernel addresses into stacks, with one pass over kallsyms. */

#include "bpf/detail.h"
#include "trace/symbols/debuginfo.h"

struct symbols {
	struct location *locations;
	size_t count;
	uint64_t text;
};

/* First name every stack, then resolve, then ask for each. Zeros are empty. */
void symbols_want(struct symbols *symbols, const __u64 frames[STACK_DEPTH]);
int symbols_resolve(struct symbols *symbols, struct error *err);

/* From the caller of @function on, without the probes' own frames. */
struct call_stack symbols_stack(struct symbols *symbols, struct debuginfo *info,
				const __u64 frames[STACK_DEPTH],
				const char *function);

void symbols_free(struct symbols *symbols);

#endif
