/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_CALL_STACK_H
#define MODEL_CALL_STACK_H

#include "base/base.h"

/* All strings are owned and escaped. */
struct stack_frame {
	char *function;
	char *module, *file; /* optional */
	uint64_t offset, line;
	bool inlined; /* into the next frame */
};

/* Innermost first, from the caller of the series' function. */
struct call_stack {
	struct stack_frame *frames;
	size_t depth;
};

void call_stack_free(struct call_stack *stack);
/* Keeps only the innermost @depth frames. */
void call_stack_cut(struct call_stack *stack, size_t depth);
/* As strcmp() does. */
int call_stack_compare(const struct call_stack *a, const struct call_stack *b);

#endif
