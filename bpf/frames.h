/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_FRAMES_H
#define BPF_FRAMES_H

/*
 * Pairs a call's entry with its return by its stack address. No two calls in
 * progress share one, so nesting, interrupts, idle tasks, preemption and
 * migration need no special case, as they would with a timestamp per thread.
 *
 * The table is set-associative. The set depends on the stack page and the
 * level alone, so that a call can find the probed call around it.
 */

#include "bpf/base.h"

#define STACK_PAGE 4096

static __always_inline struct frame *frame_set(__u64 sp, enum level level)
{
	/* Fibonacci hashing. The levels of one page lie far apart. */
	__u32 hash = (__u32)(sp / STACK_PAGE) * 0x61c88647U + (level << 29);
	struct frame *set = shared.frames[hash >> (32 - FRAME_SET_BITS)];

	/* Or clang would work it out again for each use. */
	barrier_var(set);
	return set;
}

static __always_inline bool frame_hand_over(struct frame *frame, __u64 from,
					    __u64 to)
{
	__u64 was = __sync_val_compare_and_swap(&frame->owner, from, to);

	barrier_var(was);
	return was == from;
}

static __always_inline struct frame *frame_find(__u64 sp, enum level level)
{
	struct frame *set = frame_set(sp, level);

	if (set[0].owner == (sp | level))
		return &set[0];
	return set[1].owner == (sp | level) ? &set[1] : NULL;
}

/* A call's own leftover frame, else a free one, else the older. */
static __always_inline struct frame *frame_choose(struct frame *set,
						  __u64 owner)
{
	if (set[1].owner == owner)
		return &set[1];
	if (!set[0].owner || set[0].owner == owner)
		return &set[0];
	return !set[1].owner || set[1].start < set[0].start ? &set[1] : &set[0];
}

static __always_inline bool frame_set_is_empty(const struct frame *set)
{
	return __builtin_expect(!(set[0].owner | set[1].owner), 1);
}

/* NULL if another CPU took the frame first. The caller sets the start. */
static __always_inline struct frame *frame_open(__u64 sp, enum level level)
{
	struct frame *frame = frame_set(sp, level);
	__u64 old = 0;

	if (!frame_set_is_empty(frame)) {
		frame = frame_choose(frame, sp | level);
		old = frame->owner;
		/* The other levels are counted on entry, so their loss shows as untimed. */
		if (old && (old & LEVEL_MASK) <= LEVEL_STORE && shared.running)
			__sync_fetch_and_add(&shared.missed_returns, 1);
	}
	if (!frame_hand_over(frame, old, sp | level))
		return NULL;
	frame->inner_ns = 0;
	frame->inner_calls = 0;
	if (DETAIL)
		frame->wait_ns = 0;
	return frame;
}

/* False if the frame was taken away, and what was read from it is void. */
static __always_inline bool frame_close(struct frame *frame, __u64 sp,
					enum level level)
{
	return frame_hand_over(frame, sp | level, 0);
}

/*
 * The nearest call of @level that is less than a page further up the stack.
 * Guard pages keep other stacks further off, so an interrupt handler is never
 * taken for a callee of what it interrupted.
 */
static __always_inline struct frame *frame_around(__u64 sp, enum level level)
{
	struct frame *nearest = NULL;
	__u64 reach = STACK_PAGE;

#pragma unroll
	for (int page = 0; page < 2 && !nearest; page++) {
		struct frame *set = frame_set(sp + page * STACK_PAGE, level);

		if (frame_set_is_empty(set))
			continue;
#pragma unroll
		for (int way = 0; way < FRAME_WAYS; way++) {
			__u64 distance = set[way].owner - (sp | level);

			if (distance < reach && !(distance & LEVEL_MASK)) {
				reach = distance;
				nearest = &set[way];
			}
		}
	}
	return nearest;
}

/* Tells the probed call around @sp what the probes on an inner call have cost it. */
static __always_inline void frame_charge(__u64 sp, enum level level,
					 __u64 cost_ns)
{
	struct frame *outer = frame_around(sp, level);

	if (outer) {
		outer->inner_calls++;
		outer->inner_ns += cost_ns;
	}
}

#endif
