/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_FRAMES_H
#define BPF_FRAMES_H

/*
 * Pairs a call's entry with its return by its stack address. No two calls in
 * progress share one, so nesting, interrupts, idle tasks, preemption and
 * migration need no special case, as they would with a timestamp per thread.
 *
 * The table is set-associative. The set depends on the stack page and the
 * level alone, so that a call can find the probed call around it. A set that is
 * full borrows from the frames after it, and from then on is slower to search.
 */

#include "bpf/base.h"

#define STACK_PAGE 4096
#define BORROW_REACH 32
#define NO_FRAME (-1)
/* Where the last bucket starts. A frame this old has been left behind. */
#define ABANDONED_NS (1ULL << BUCKET_TOP_BIT)

static __always_inline __u32 set_number(__u64 sp, enum level level)
{
	/* Fibonacci hashing. The levels of one page lie far apart. */
	__u32 hash = (__u32)(sp / STACK_PAGE) * 0x61c88647U + (level << 29);

	return hash >> (32 - FRAME_SET_BITS);
}

static __always_inline struct frame *frame_set(__u32 number)
{
	struct frame *set = &shared.frames[number * FRAME_WAYS];

	/* Or clang would work it out again for each use. */
	barrier_var(set);
	return set;
}

static __always_inline struct frame *frame_numbered(__u32 number)
{
	return &shared.frames[number % NR_FRAMES];
}

static __always_inline bool frame_hand_over(struct frame *frame, __u64 from,
					    __u64 to)
{
	__u64 was = __sync_val_compare_and_swap(&frame->owner, from, to);

	barrier_var(was);
	return was == from;
}

/* How far up the stack from @sp a frame of @level is; past any page if it is of another. */
static __always_inline __u64 distance_to(const struct frame *frame, __u64 sp,
					 enum level level)
{
	__u64 distance = frame->owner - (sp | level);

	return distance | (distance & LEVEL_MASK) << 60;
}

/*
 * The number of a frame that @set has borrowed, and that is less than @reach up
 * the stack from @sp; or NO_FRAME. Global, so that it is verified once.
 */
__noinline int find_borrowed(__u32 set, __u64 sp, enum level level, __u64 reach)
{
	for (__u32 i = FRAME_WAYS; i < FRAME_WAYS + BORROW_REACH; i++)
		if (distance_to(frame_numbered(set * FRAME_WAYS + i), sp,
				level) < reach)
			return set * FRAME_WAYS + i;
	return NO_FRAME;
}

static __always_inline struct frame *
borrowed_frame(__u32 set, __u64 sp, enum level level, __u64 reach)
{
	int number;

	if (__builtin_expect(!shared.overflowed[set], 1))
		return NULL;
	number = find_borrowed(set, sp, level, reach);
	return number == NO_FRAME ? NULL : frame_numbered(number);
}

static __always_inline struct frame *frame_find(__u64 sp, enum level level)
{
	__u32 number = set_number(sp, level);
	struct frame *set = frame_set(number);

	if (set[0].owner == (sp | level))
		return &set[0];
	if (set[1].owner == (sp | level))
		return &set[1];
	return borrowed_frame(number, sp, level, 1);
}

/* Whether the frame of @owner can be had by a call that is starting at @sp. */
static __always_inline bool is_leftover(__u64 owner, __u64 sp, enum level level)
{
	/* A task is in one store at a time, at a depth that differs at random. */
	if (level == LEVEL_TRACEPOINT)
		return (owner ^ (sp | level)) < STACK_PAGE &&
		       (owner & LEVEL_MASK) == level;
	return owner == (sp | level);
}

static __always_inline bool frame_take(struct frame *frame, __u64 from,
				       __u64 to)
{
	/* The other levels are counted on entry, so their loss shows as untimed. */
	if (from && (from & LEVEL_MASK) <= LEVEL_STORE && shared.running)
		__sync_fetch_and_add(&shared.missed_returns, 1);
	return frame_hand_over(frame, from, to);
}

/*
 * Nothing closes the frame of an exact fit, so the tracepoints' frames can fill
 * the table. The oldest within reach is the least likely to be in use. Global, so
 * that it is verified once.
 */
__noinline int take_oldest_guess(__u32 first, __u64 new_owner)
{
	__s64 least = ~0ULL >> 1;
	struct frame *frame;
	__u64 owner;

	/* The frame's place is kept below its start. Other levels sort last. */
	for (__u32 i = 0; i < BORROW_REACH; i++) {
		frame = frame_numbered(first + i);
		owner = (frame->owner & LEVEL_MASK) ^ LEVEL_TRACEPOINT;
		barrier_var(owner);
		least = lesser_without_branch(
			owner << 60 |
				frame->start / BORROW_REACH * BORROW_REACH | i,
			least);
	}
	first += (__u64)least % BORROW_REACH;
	frame = frame_numbered(first);
	owner = frame->owner;
	return (owner & LEVEL_MASK) == LEVEL_TRACEPOINT &&
			       frame_hand_over(frame, owner, new_owner) ?
		       first :
		       NO_FRAME;
}

/*
 * Takes a frame for a call whose set is not empty: its own leftover, else the
 * first that is free or abandoned, else an old guess. Returns its number, or NO_FRAME. Global, so
 * that it is verified once.
 */
__noinline int take_frame_in_use(__u32 set, __u64 sp, enum level level)
{
	__u32 first = set * FRAME_WAYS;
	__u32 searched = FRAME_WAYS;
	__u64 now;

	if (shared.overflowed[set % (1 << FRAME_SET_BITS)])
		searched += BORROW_REACH;
	for (__u32 i = 0; i < searched; i++) {
		__u64 owner = frame_numbered(first + i)->owner;

		if (is_leftover(owner, sp, level) &&
		    frame_take(frame_numbered(first + i), owner, sp | level))
			return first + i;
	}
	for (__u32 i = 0; i < FRAME_WAYS; i++)
		if (frame_hand_over(frame_numbered(first + i), 0, sp | level))
			return first + i;
	now = bpf_ktime_get_ns();
	for (__u32 i = 0; i < FRAME_WAYS + BORROW_REACH; i++) {
		struct frame *frame = frame_numbered(first + i);
		__u64 owner = frame->owner;

		if (i == FRAME_WAYS)
			shared.overflowed[set % (1 << FRAME_SET_BITS)] = true;
		if ((!owner || (frame->start && frame->start < now &&
				now - frame->start > ABANDONED_NS)) &&
		    frame_take(frame, owner, sp | level))
			return first + i;
	}
	return take_oldest_guess(first, sp | level);
}

static __always_inline bool frame_set_is_empty(const struct frame *set)
{
	return __builtin_expect(!(set[0].owner | set[1].owner), 1);
}

/* NULL if there is no room. The caller sets the start. */
static __always_inline struct frame *frame_open(__u64 sp, enum level level)
{
	__u32 set = set_number(sp, level);
	struct frame *frame = frame_set(set);

	if (!frame_set_is_empty(frame) ||
	    !frame_hand_over(frame, 0, sp | level)) {
		int number = take_frame_in_use(set, sp, level);

		if (number == NO_FRAME)
			return NULL;
		frame = frame_numbered(number);
	}
	frame->start = 0;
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
		__u32 number = set_number(sp + page * STACK_PAGE, level);
		struct frame *set = frame_set(number);

		if (!frame_set_is_empty(set)) {
#pragma unroll
			for (int way = 0; way < FRAME_WAYS; way++) {
				__u64 distance =
					distance_to(&set[way], sp, level);

				if (distance < reach) {
					reach = distance;
					nearest = &set[way];
				}
			}
		}
		if (!nearest)
			nearest = borrowed_frame(number, sp, level, reach);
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
