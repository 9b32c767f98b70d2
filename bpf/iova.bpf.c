// SPDX-License-Identifier: GPL-2.0-only
/*
 * One engine's IOVA allocators. They run in any context, so no task is filtered
 * out. There is a set of programs for each slot; the loader gives each allocator
 * a slot, and loads only the programs that it needs.
 */

#include "bpf/domains.h"

static __always_inline void iova_entered(const struct entry *entry,
					 struct frame *frame, __u32 slot)
{
	frame->tag = 0;
	keep_arguments(entry, frame);
}

static __always_inline void alloc_entered(const struct entry *entry,
					  struct frame *frame, __u32 slot)
{
	iova_entered(entry, frame, slot);
	frame->tag = run_delay();
}

static __always_inline void alloc_returned(struct call *call, __u32 slot)
{
	struct frame *outer =
		call_charge(call, LEVEL_IOVA_CACHE, shared.call_cost_ns);
	__u64 start = detail_clock();

	call_tally(call, IOVA_TALLY(slot, call->result ? TALLY_ALLOC_OK :
							 TALLY_ALLOC_FAILED));
	domain_alloc(call, slot);
	frame_add_details(outer, detail_clock() - start);
}

static __always_inline void fast_entered(const struct entry *entry,
					 struct frame *frame, __u32 slot)
{
	iova_entered(entry, frame, slot);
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
	call_tally(call, IOVA_TALLY(slot, fast_path(call)));
	domain_request(call, slot);
}

static __always_inline void count_free(struct call *call, __u32 slot,
				       bool can_defer)
{
	bool deferred = can_defer && (__u8)call->result;

	call_tally(call, IOVA_TALLY(slot, deferred ? TALLY_FREE_DEFERRED :
						     TALLY_FREE_OK));
	domain_free(call, slot);
}

/* For a free_iova() that alloc_iova_fast() may call, when it flushes the cache. */
static __always_inline void count_inner_free(struct call *call, __u32 slot,
					     bool can_defer)
{
	struct frame *outer =
		call_charge(call, LEVEL_IOVA_CACHE, shared.call_cost_ns);
	__u64 start = detail_clock();

	count_free(call, slot, can_defer);
	frame_add_details(outer, detail_clock() - start);
}

/* A program for each kind of free_iova(), so that none has to ask at run time. */
static __always_inline void free_returned(struct call *call, __u32 slot)
{
	count_free(call, slot, false);
}

static __always_inline void inner_free_returned(struct call *call, __u32 slot)
{
	count_inner_free(call, slot, false);
}

static __always_inline void deferring_free_returned(struct call *call,
						    __u32 slot)
{
	count_inner_free(call, slot, true);
}

#define FREE_PROGRAMS(kind, slot, reads_result)                        \
	CALL_PROGRAMS(kind##_##slot, LEVEL_IOVA_TREE, 1, reads_result, \
		      iova_entered, kind##_returned, slot)

#define SLOT_PROGRAMS(slot)                                              \
	CALL_PROGRAMS(alloc_##slot, LEVEL_IOVA_TREE, 3, RESULT_AFTER(4), \
		      alloc_entered, alloc_returned, slot)               \
	CALL_PROGRAMS(fast_##slot, LEVEL_IOVA_CACHE, 3, RESULT_AFTER(4), \
		      fast_entered, fast_returned, slot)                 \
	FREE_PROGRAMS(free, slot, IGNORES_RESULT)                        \
	FREE_PROGRAMS(inner_free, slot, IGNORES_RESULT)                  \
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
