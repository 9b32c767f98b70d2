// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "model/call_stack.h"

void call_stack_cut(struct call_stack *stack, size_t depth)
{
	while (stack->depth > depth) {
		struct stack_frame *frame = &stack->frames[--stack->depth];

		free(frame->function);
		free(frame->module);
		free(frame->file);
	}
}

void call_stack_free(struct call_stack *stack)
{
	call_stack_cut(stack, 0);
	free(stack->frames);
}

int call_stack_compare(const struct call_stack *a, const struct call_stack *b)
{
	int order = COMPARE(a->depth, b->depth);

	for (size_t i = 0; !order && i < a->depth; i++) {
		order = COMPARE(a->frames[i].offset, b->frames[i].offset);
		if (!order)
			order = strcmp(a->frames[i].function,
				       b->frames[i].function);
	}
	return order;
}
