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

/* How many of the frames after it a full set may borrow. */
#define BORROW_REACH 32
#define NO_FRAME (-1)
/* Where the last bucket starts. The return of a call this old was missed. */
#define ABANDONED_NS (1ULL << BUCKET_TOP_BIT)

static __always_inline __u32 set_number(__u64 sp, enum level level)
{
	/*
	 * Fibonacci hashing. The levels of one page lie far apart. Were the level
	 * added, 7.0's verifier would take it for an offset into the table.
	 */
	__u32 hash = (__u32)(sp / STACK_PAGE) * 0x61c88647U ^ level << 29;

	return hash >> (32 - FRAME_SET_BITS);
}

static __always_inline struct frame *frame_set(__u32 number)
{
	struct frame *set = &shared.frames[number * FRAME_WAYS];

	/* Without this, clang would compute the address again for each use. */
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

/* How far up the stack from @sp the frame is. If its level is another, more than a page. */
static __always_inline __u64 distance_to(const struct frame *frame, __u64 sp,
					 enum level level)
{
	__u64 distance = frame->owner - (sp | level);

	return distance | (distance & LEVEL_MASK) << 60;
}

/*
 * A search of a set and of the frames that it may borrow. The searches are global
 * functions around bpf_loop(), so that the verifier goes through each only once.
 */
struct search {
	__u64 sp, reach, now, oldest_start;
	enum level level;
	__u32 set;
	int found, oldest_guess;
};

static __always_inline int nth_frame(const struct search *search, __u32 nth)
{
	return (search->set * FRAME_WAYS + nth) % NR_FRAMES;
}

static long look_for_borrowed(__u32 nth, struct search *search)
{
	int number = nth_frame(search, FRAME_WAYS + nth);

	if (distance_to(frame_numbered(number), search->sp, search->level) >=
	    search->reach)
		return false;
	search->found = number;
	return true;
}

/* A frame that @set has borrowed, less than @reach up the stack from @sp; or NO_FRAME. */
__noinline int find_borrowed(__u32 set, __u64 sp, enum level level, __u64 reach)
{
	struct search search = { .sp = sp,
				 .reach = reach,
				 .level = level,
				 .set = set,
				 .found = NO_FRAME };

	bpf_loop(BORROW_REACH, look_for_borrowed, &search, 0);
	return search.found;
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

/* Whether a call that starts at @sp proves that the call of @owner is over. */
static __always_inline bool is_leftover(__u64 owner, __u64 sp, enum level level)
{
	/* A task is in one store at a time, at a depth that differs at random. */
	if (level == LEVEL_TRACEPOINT)
		return (owner ^ (sp | level)) < STACK_PAGE &&
		       (owner & LEVEL_MASK) == level;
	return owner == (sp | level);
}

/* Takes the frame from @owner. False if another CPU has changed it first. */
static __always_inline bool try_to_take(struct search *search, int number,
					__u64 owner)
{
	if (!frame_hand_over(frame_numbered(number), owner,
			     search->sp | search->level))
		return false;
	if (owner && !(owner & NOT_COUNTED_AT_RETURN) && shared.running)
		__sync_fetch_and_add(&shared.missed_returns, 1);
	search->found = number;
	return true;
}

static long take_leftover(__u32 nth, struct search *search)
{
	int number = nth_frame(search, nth);
	__u64 owner = frame_numbered(number)->owner;

	return is_leftover(owner, search->sp, search->level) &&
	       try_to_take(search, number, owner);
}

static long take_unused(__u32 nth, struct search *search)
{
	int number = nth_frame(search, nth);
	__u64 owner = frame_numbered(number)->owner;
	/* 0 while the frame is being opened. */
	__u64 start = frame_numbered(number)->start;

	if (nth == FRAME_WAYS)
		shared.overflowed[search->set % NR_FRAME_SETS] = true;
	if (!owner || (start && sub_or_zero(search->now, start) > ABANDONED_NS))
		return try_to_take(search, number, owner);
	if ((owner & LEVEL_MASK) == LEVEL_TRACEPOINT && start &&
	    start < search->oldest_start) {
		search->oldest_start = start;
		search->oldest_guess = number;
	}
	return false;
}

/* Takes a frame for a call whose set is not empty. Returns its number, or NO_FRAME. */
__noinline int take_frame(__u32 set, __u64 sp, enum level level)
{
	struct search search = { .sp = sp,
				 .level = level,
				 .set = set,
				 .found = NO_FRAME,
				 .oldest_guess = NO_FRAME };
	__u64 owner;

	bpf_loop(FRAME_WAYS +
			 BORROW_REACH * shared.overflowed[set % NR_FRAME_SETS],
		 take_leftover, &search, 0);
	if (search.found != NO_FRAME)
		return search.found;
	search.now = search.oldest_start = bpf_ktime_get_ns();
	bpf_loop(FRAME_WAYS + BORROW_REACH, take_unused, &search, 0);
	if (search.found != NO_FRAME || search.oldest_guess == NO_FRAME)
		return search.found;
	/*
	 * Nothing closes the frame of an exact fit, so the tracepoints' frames can
	 * fill the table. The oldest is the least likely to be in use.
	 */
	owner = frame_numbered(search.oldest_guess)->owner;
	if ((owner & LEVEL_MASK) == LEVEL_TRACEPOINT)
		try_to_take(&search, search.oldest_guess, owner);
	return search.found;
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
		int number = take_frame(set, sp, level);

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

/* False if another call has taken the frame, so that what was read from it is invalid. */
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

/* Tells the probed call around @sp what the probes on an inner call have added to it. */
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
