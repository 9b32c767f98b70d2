// SPDX-License-Identifier: GPL-2.0-only
/*
 * One engine's IOVA allocators. They run in any context, so no task is filtered
 * out. There is a set of programs for each slot; the loader gives each allocator
 * a slot, and loads only the programs that it needs.
 */

#include "bpf/domains.h"

/* A frame has room for three arguments, so the fourth, a flag, rides on the size. */
#define FLAG_IN_PAGES (1ULL << 63)

static __always_inline void keep_request(const struct entry *entry,
					 struct frame *frame)
{
	keep_arguments(entry, frame);
	if (DETAIL)
		frame->args[ARG_PAGES] =
			(frame->args[ARG_PAGES] & ~FLAG_IN_PAGES) |
			(entry->args[3] & 1) * FLAG_IN_PAGES;
}

static __always_inline bool take_flag(struct call *call)
{
	__u64 *pages = &call->counted.args[ARG_PAGES];
	bool flag = DETAIL && *pages & FLAG_IN_PAGES;

	if (DETAIL)
		*pages &= ~FLAG_IN_PAGES;
	return flag;
}

static __always_inline void alloc_entered(const struct entry *entry,
					  struct frame *frame, __u32 slot)
{
	keep_request(entry, frame);
	frame->tag = run_delay();
}

static __always_inline void alloc_returned(struct call *call, __u32 slot)
{
	struct frame *outer =
		call_charge(call, LEVEL_IOVA_CACHE, shared.call_cost_ns);
	__u64 start = detail_clock(), stack;
	bool size_aligned = take_flag(call);

	number_domain(call, slot);
	stack = call_tally(call,
			   IOVA_TALLY(slot, call->result ? TALLY_ALLOC_OK :
							   TALLY_ALLOC_FAILED));
	if (!DETAIL)
		return;
	domain_alloc(&call->counted, call->tag, call->result,
		     start - call->counted.ns - call->inner_ns);
	/* Within alloc_iova_fast(), what the caller gets is not yet settled. */
	if (outer)
		frame_add_details(outer, detail_clock() - start);
	else if (call->result)
		domain_hand_out_entry(&call->counted, slot, call->result,
				      stack);
	else
		domain_failure(&call->counted, size_aligned ?
						       REQUEST_ALIGNED :
						       REQUEST_UNALIGNED);
}

static __always_inline void fast_entered(const struct entry *entry,
					 struct frame *frame, __u32 slot)
{
	keep_request(entry, frame);
	frame->tag = entry->args[1] > IOVA_CACHE_MAX_PAGES;
}

static __always_inline __u32 fast_path(const struct call *call)
{
	bool oversize = call->tag;

	if (!call->result)
		return TALLY_FAST_FAILED;
	if (!call->matched)
		return TALLY_FAST_UNKNOWN;
	if (!oversize)
		return call->inner_calls ? TALLY_FAST_MISS : TALLY_FAST_HIT;
	/* The cache cannot serve these, so alloc_iova ran, and we missed it. */
	if (!call->inner_calls && shared.running)
		__sync_fetch_and_add(&shared.unseen_allocs, 1);
	return TALLY_FAST_OVERSIZE;
}

static __always_inline void fast_returned(struct call *call, __u32 slot)
{
	bool may_flush = take_flag(call);
	__u64 stack;

	number_domain(call, slot);
	stack = call_tally(call, IOVA_TALLY(slot, fast_path(call)));
	if (!DETAIL)
		return;
	domain_request(&call->counted, call->inner_calls, call->result);
	if (call->result)
		domain_hand_out(&call->counted, call->result, stack);
	else
		domain_failure(&call->counted,
			       may_flush ? REQUEST_FAST : REQUEST_FIRST_TRY);
}

static __always_inline void free_entered(const struct entry *entry,
					 struct frame *frame, __u32 slot)
{
	keep_arguments(entry, frame);
	frame->tag = run_delay();
	if (DETAIL)
		domain_begin_free(frame->args[ARG_DOMAIN],
				  frame->args[ARG_FREED_PFN]);
}

static __always_inline void count_free(struct call *call, __u32 slot,
				       bool can_defer)
{
	bool deferred = can_defer && (__u8)call->result;

	number_domain(call, slot);
	call_tally(call, IOVA_TALLY(slot, deferred ? TALLY_FREE_DEFERRED :
						     TALLY_FREE_OK));
	if (DETAIL)
		domain_free(&call->counted, call->tag);
}

/* A program for each kind of free_iova(), so that none has to ask at run time. */
static __always_inline void free_returned(struct call *call, __u32 slot)
{
	count_free(call, slot, false);
}

static __always_inline void deferring_free_returned(struct call *call,
						    __u32 slot)
{
	count_free(call, slot, true);
}

#define FREE_PROGRAMS(kind, slot, reads_result)                        \
	CALL_PROGRAMS(kind##_##slot, LEVEL_IOVA_TREE, 2, reads_result, \
		      free_entered, kind##_returned, slot)

#define SLOT_PROGRAMS(slot)                                              \
	CALL_PROGRAMS(alloc_##slot, LEVEL_IOVA_TREE, 4, RESULT_AFTER(4), \
		      alloc_entered, alloc_returned, slot)               \
	CALL_PROGRAMS(fast_##slot, LEVEL_IOVA_CACHE, 4, RESULT_AFTER(4), \
		      fast_entered, fast_returned, slot)                 \
	FREE_PROGRAMS(free, slot, IGNORES_RESULT)                        \
	FREE_PROGRAMS(deferring_free, slot, READS_RESULT)

FOR_EACH_ALLOCATOR_SLOT(SLOT_PROGRAMS)

static __always_inline enum level level_of_call(__u32 what)
{
	return MS_WHAT_CALL(what) == MS_CALL_ALLOC_FAST ? LEVEL_IOVA_CACHE :
							  LEVEL_IOVA_TREE;
}

static __always_inline void hooked_call_entered(const struct entry *entry,
						struct frame *frame, __u32 what)
{
	if (MS_WHAT_CALL(what) == MS_CALL_ALLOC_FAST)
		fast_entered(entry, frame, MS_WHAT_ALLOCATOR(what));
	else if (DETAIL && MS_WHAT_CALL(what) == MS_CALL_FREE)
		free_entered(entry, frame, MS_WHAT_ALLOCATOR(what));
	else
		alloc_entered(entry, frame, MS_WHAT_ALLOCATOR(what));
}

static __always_inline void hooked_call_returned(struct call *call, __u32 what)
{
	if (MS_WHAT_CALL(what) == MS_CALL_ALLOC)
		alloc_returned(call, MS_WHAT_ALLOCATOR(what));
	else if (MS_WHAT_CALL(what) == MS_CALL_ALLOC_FAST)
		fast_returned(call, MS_WHAT_ALLOCATOR(what));
	else
		deferring_free_returned(call, MS_WHAT_ALLOCATOR(what));
}

HOOK_PROGRAMS(level_of_call, hooked_call_entered, hooked_call_returned)
