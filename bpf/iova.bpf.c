// SPDX-License-Identifier: GPL-2.0-only
/* One engine's IOVA allocators. They run in any context, so no task is filtered out. */

#include "bpf/domains.h"

static __always_inline void iova_entered(const struct entry *entry,
					 struct frame *frame,
					 enum ms_allocator which)
{
	frame->tag = 0;
	for (int i = 0; DETAIL && i < 3; i++)
		frame->args[i] = address_of((void *)entry->args[i]);
}

static __always_inline void alloc_entered(const struct entry *entry,
					  struct frame *frame,
					  enum ms_allocator which)
{
	iova_entered(entry, frame, which);
	frame->tag = run_delay();
}

static __always_inline void alloc_returned(struct call *call,
					   enum ms_allocator which)
{
	__u64 start = detail_clock();

	call_tally(call, IOVA_TALLY(which, call->result ? TALLY_ALLOC_OK :
							  TALLY_ALLOC_FAILED));
	domain_alloc(call, which);
	frame_charge(call->sp, LEVEL_IOVA_CACHE,
		     call_cost(call, shared.call_cost_ns[call->by_kprobe],
			       start));
}

static __always_inline void fast_entered(const struct entry *entry,
					 struct frame *frame,
					 enum ms_allocator which)
{
	iova_entered(entry, frame, which);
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

static __always_inline void fast_returned(struct call *call,
					  enum ms_allocator which)
{
	call_tally(call, IOVA_TALLY(which, fast_path(call)));
	domain_request(call, which);
}

static __always_inline void free_returned(struct call *call,
					  enum ms_allocator which)
{
	bool deferred = which == MS_MAPLE && (__u8)call->result;
	__u64 start = detail_clock();

	call_tally(call, IOVA_TALLY(which, deferred ? TALLY_FREE_DEFERRED :
						      TALLY_FREE_OK));
	domain_free(call, which);
	/* Only this allocator frees through here when it flushes its cache. */
	if (which == MS_MAPLE)
		frame_charge(call->sp, LEVEL_IOVA_CACHE,
			     call_cost(call,
				       shared.call_cost_ns[call->by_kprobe],
				       start));
}

#define ALLOCATOR_PROBES(name, which)                                \
	CALL_PROBES(name##_alloc, LEVEL_IOVA_TREE, 3, alloc_entered, \
		    alloc_returned, which)                           \
	CALL_PROBES(name##_fast, LEVEL_IOVA_CACHE, 3, fast_entered,  \
		    fast_returned, which)                            \
	CALL_PROBES(name##_free, LEVEL_IOVA_TREE, 1, iova_entered,   \
		    free_returned, which)

ALLOCATOR_PROBES(rbtree, MS_RBTREE)
ALLOCATOR_PROBES(maple, MS_MAPLE)
