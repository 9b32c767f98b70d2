/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_FRAMES_H
#define BPF_FRAMES_H

/*
 * Pairs a call's entry with its return by its stack address. No two calls in
 * progress share one, so nesting, interrupts, idle tasks, preemption and
 * migration need no special case, as they would with a timestamp per thread.
 *
 * The table is set-associative. The set depends on the span of the stack and the
 * level alone, so that a call can find the probed call around it. A set that is
 * full borrows from the frames after it, and from then on is slower to search.
 *
 * A call nearly always has the first frame of a set to itself. That case is
 * inlined, and the others are left to global functions, which are verified once.
 */

#include "bpf/base.h"

#define NO_FRAME (-1)
/* Where the last bucket starts. The return of a call this old was missed. */
#define ABANDONED_NS (1ULL << BUCKET_TOP_BIT)

/*
 * Stacks are searched in blocks of this size. Any two stacks have a guard page between
 * them, and no page is smaller, so addresses less than a block apart are on one stack.
 */
#define STACK_BLOCK 4096

/*
 * A task's stack ends at a multiple of four blocks, whatever the page size. A span starts
 * two blocks below that, so that it holds most calls and also the block above them.
 */
#define SPAN_SIZE (4 * STACK_BLOCK)
#define SPAN_START (2 * STACK_BLOCK)

static __always_inline bool is_last_block_of_span(__u64 sp)
{
	return (sp & (SPAN_SIZE - STACK_BLOCK)) == SPAN_START - STACK_BLOCK;
}

/* The number of the set for level 0. Each further level's is SETS_PER_LEVEL on. */
static __always_inline __u64 first_set(__u64 sp, enum level level)
{
	/* Nothing looks for these from further down, and they may be a block apart. */
	__u32 span = level == LEVEL_TRACEPOINT ? sp / STACK_BLOCK :
						 (sp - SPAN_START) / SPAN_SIZE;
	/* Fibonacci hashing. */
	__u64 number = span * 0x61c88647U >> (32 - FRAME_HASH_BITS);

	opaque(number);
	return number;
}

static __always_inline __u32 set_number(__u64 sp, enum level level)
{
	return first_set(sp, level) + level * SETS_PER_LEVEL;
}

/* A call's own set and that of the call around it are reached from one pointer. */
static __always_inline struct frame *frame_set(__u64 sp, enum level level)
{
	__u64 bytes = first_set(sp, level) * FRAME_WAYS * sizeof(struct frame);

	return &shared_moved_by(bytes)
			->frames[level * SETS_PER_LEVEL * FRAME_WAYS];
}

/* Whether that set has ever been full. */
static __always_inline __u64 has_overflowed(__u64 sp, enum level level)
{
	return shared_moved_by(first_set(sp, level))
		->overflowed[level * SETS_PER_LEVEL];
}

/* No number reaches this. It shows the verifier, with no branch, that the map is not left. */
#define NUMBER_LIMIT (2 * FRAME_WAYS << FRAME_HASH_BITS)

_Static_assert(NR_FRAMES <= NUMBER_LIMIT &&
		       __builtin_offsetof(struct shared, frames) +
				       NUMBER_LIMIT * sizeof(struct frame) <=
			       sizeof(struct shared),
	       "NUMBER_LIMIT must lie between the table's end and the map's");

static __always_inline struct frame *frame_numbered(__u32 number)
{
	return shared_moved_by(number % NUMBER_LIMIT * sizeof(struct frame))
		->frames;
}

static __always_inline __u8 *overflow_flag(__u32 set)
{
	return shared_moved_by(set % NUMBER_LIMIT)->overflowed;
}

static __always_inline bool frame_hand_over(struct frame *frame, __u64 from,
					    __u64 to)
{
	__u64 was = __sync_val_compare_and_swap(&frame->owner, from, to);

	barrier_var(was);
	return was == from;
}

/* How far up the stack from @sp the frame is. If its level is another, more than a block. */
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
	return search->set * FRAME_WAYS + nth;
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

static __always_inline struct frame *frame_find(__u64 sp, enum level level)
{
	struct frame *set = frame_set(sp, level);
	int number;

	if (set[0].owner == (sp | level))
		return &set[0];
	if (set[1].owner == (sp | level))
		return &set[1];
	if (likely(!has_overflowed(sp, level)))
		return NULL;
	number = find_borrowed(set_number(sp, level), sp, level, 1);
	return number == NO_FRAME ? NULL : frame_numbered(number);
}

/* Whether a call that starts at @sp proves that the call of @owner is over. */
static __always_inline bool is_leftover(__u64 owner, __u64 sp, enum level level)
{
	/* A task is in one store at a time, at a depth that differs at random. */
	if (level == LEVEL_TRACEPOINT)
		return (owner ^ (sp | level)) < STACK_BLOCK &&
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
		*overflow_flag(search->set) = true;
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
__noinline int take_frame(__u64 new_owner)
{
	enum level level = new_owner & LEVEL_MASK;
	__u64 sp = new_owner - level;
	struct search search = { .sp = sp,
				 .level = level,
				 .set = set_number(sp, level),
				 .found = NO_FRAME,
				 .oldest_guess = NO_FRAME };
	__u64 owner;

	bpf_loop(FRAME_WAYS + BORROW_REACH * *overflow_flag(search.set),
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

/* NULL if there is no room. The caller sets the start. */
static __always_inline struct frame *frame_open(__u64 sp, enum level level)
{
	struct frame *frame = frame_set(sp, level);

	if (unlikely(frame[1].owner ||
		     !frame_hand_over(frame, 0, sp | level))) {
		int number = take_frame(sp | level);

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

/* Whether the frame is of @level, and less than a block up from @sp. */
static __always_inline bool is_just_above(const volatile struct frame *frame,
					  __u64 sp, enum level level)
{
	return !((frame->owner - (sp | level)) &
		 (~(STACK_BLOCK - 1ULL) | LEVEL_MASK));
}

/* The nearest frame less than a block up from @sp, in the set for @within; or NO_FRAME. */
static __always_inline int nearest_in_set(__u64 within, __u64 sp,
					  enum level level)
{
	struct frame *set = frame_set(within, level);
	__u32 number = set_number(within, level);
	__u64 first = distance_to(&set[0], sp, level);
	__u64 second = distance_to(&set[1], sp, level);

	if (first < STACK_BLOCK || second < STACK_BLOCK)
		return number * FRAME_WAYS + (second < first);
	return has_overflowed(within, level) ?
		       find_borrowed(number, sp, level, STACK_BLOCK) :
		       NO_FRAME;
}

/* frame_around() for any state of the table. Returns the frame's number, or NO_FRAME. */
__noinline int find_around(__u64 sp, enum level level)
{
	int found;

	level &= LEVEL_MASK;
	found = nearest_in_set(sp, sp, level);
	if (found != NO_FRAME || !is_last_block_of_span(sp))
		return found;
	return nearest_in_set(sp + STACK_BLOCK, sp, level);
}

/*
 * The nearest call of @level that is less than a block further up the stack.
 * Guard pages keep other stacks further off, so an interrupt handler is never
 * taken for a callee of what it interrupted.
 */
static __always_inline struct frame *frame_around(__u64 sp, enum level level)
{
	struct frame *set = frame_set(sp, level);
	__u64 second = set[1].owner;
	int found;

	if (likely(!(has_overflowed(sp, level) | set[0].owner | second))) {
		if (likely(!is_last_block_of_span(sp)))
			return NULL;
	} else if (likely(!second && is_just_above(set, sp, level))) {
		return set;
	}
	found = find_around(sp, level);
	return found == NO_FRAME ? NULL : frame_numbered(found);
}

static __always_inline void frame_add_inner(struct frame *outer, __u64 cost_ns)
{
	outer->inner_calls++;
	outer->inner_ns += cost_ns;
}

/* Taking a stack varies too much to calibrate, so it is timed. @outer may be NULL. */
static __always_inline void frame_add_details(struct frame *outer, __u64 ns)
{
	if (DETAIL && outer)
		outer->inner_ns += ns;
}

/* Tells the probed call around @sp what the probes on an inner call have added to it. */
static __always_inline void frame_charge(__u64 sp, enum level level,
					 __u64 cost_ns)
{
	struct frame *outer = frame_around(sp, level);

	if (outer)
		frame_add_inner(outer, cost_ns);
}

#endif
