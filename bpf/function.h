/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_FUNCTION_H
#define BPF_FUNCTION_H

/*
 * The programs for an operation that is one kernel function, called by the
 * target's tasks. See user/trace/source/function.h for the other half.
 */

#include "bpf/calls.h"
#include "bpf/filter.h"

/*
 * Returns an index into the paths of the operation's row. It may also correct
 * call->counted: the duration, and the arguments that a slow event keeps.
 */
static __always_inline __u32 path_taken(struct call *call);

static __always_inline void function_entered(const struct entry *entry,
					     struct frame *frame, int unused)
{
	frame->tag = 0;
	for (int i = 0; i < 3; i++)
		frame->args[i] = address_of((void *)entry->args[i]);
}

/* Every task's call opens a frame, so one that leaves the target still closes it. */
static __always_inline void function_returned(struct call *call, int unused)
{
	if (current_is_wanted())
		call_tally(call, FUNCTION_TALLY(path_taken(call)));
}

/* The first @nr_args arguments, up to three, are in call->counted.args. */
#define FUNCTION_PROGRAMS(nr_args)                                     \
	CALL_PROGRAMS(function, LEVEL_FUNCTION, nr_args, READS_RESULT, \
		      function_entered, function_returned, 0)

#endif
