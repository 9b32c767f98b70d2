// SPDX-License-Identifier: GPL-2.0-only
/* The IOVA allocator. It runs in any context, so no task is filtered out. */

#include "bpf/calls.h"

static __always_inline __u32 alloc_entered(__u64 domain)
{
	return 0;
}

static __always_inline void alloc_returned(const struct call *call)
{
	call_charge(call, LEVEL_IOVA_CACHE);
	call_tally(call, call->result ? TALLY_ALLOC_OK : TALLY_ALLOC_FAILED);
}

CALL_PROBES(alloc, LEVEL_IOVA_TREE, 1)

static __always_inline __u32 fast_entered(__u64 pages)
{
	return pages > IOVA_CACHE_MAX_PAGES;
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

static __always_inline void fast_returned(const struct call *call)
{
	call_tally(call, fast_path(call));
}

CALL_PROBES(fast, LEVEL_IOVA_CACHE, 2)

#define free_entered alloc_entered

static __always_inline void free_returned(const struct call *call)
{
	call_tally(call, TALLY_FREE_OK);
}

CALL_PROBES(free, LEVEL_IOVA_TREE, 1)

/* What alloc_iova's probes do, on a function that does nothing. */
#define idle_entered alloc_entered

static __always_inline void idle_returned(const struct call *call)
{
	call_charge(call, LEVEL_IOVA_CACHE);
	call_tally(call, TALLY_CALIBRATION);
}

CALL_PROBES(idle, LEVEL_IOVA_TREE, 1)
