/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_DOMAINS_H
#define BPF_DOMAINS_H

/* What each IOVA domain was asked for, and where its time went. */

#include "bpf/calls.h"

#define PFN_32BIT ((1ULL << 20) - 1)

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_DOMAINS);
	__type(key, struct domain_key);
	__type(value, struct domain_stats);
} domains SEC(".maps");

#define count_in(stats, member, amount) \
	__sync_fetch_and_add(&(stats)->member, amount)

static __always_inline struct domain_stats *domain_of(const struct call *call,
						      __u32 slot)
{
	static const struct domain_stats zeros;
	struct domain_key key = { call->counted.args[ARG_DOMAIN], slot };
	struct domain_stats *stats;

	if (!DETAIL || !call->matched || !shared.running)
		return NULL;
	stats = bpf_map_lookup_elem(&domains, &key);
	if (stats)
		return stats;
	bpf_map_update_elem(&domains, &key, &zeros, BPF_NOEXIST);
	stats = bpf_map_lookup_elem(&domains, &key);
	if (!stats)
		__sync_fetch_and_add(&shared.domains_lost, 1);
	return stats;
}

/* The call's tag is the run_delay() at its entry, plus what came while it waited for the lock. */
static __always_inline void domain_alloc(const struct call *call, __u32 slot)
{
	struct domain_stats *stats = domain_of(call, slot);
	const struct counted_event *counted = &call->counted;
	__u64 wait_ns = counted->wait_ns < counted->ns ? counted->wait_ns :
							 counted->ns;
	__u64 preempted_ns, search_ns;

	if (!stats)
		return;
	/* A task that was preempted was not searching meanwhile. */
	preempted_ns = (__u64)(run_delay() - call->tag) * RUN_DELAY_UNIT_NS;
	search_ns = sub_or_zero(counted->ns - wait_ns, preempted_ns);
	count_in(stats, allocs, 1);
	count_in(stats, failures, !call->result);
	count_in(stats, alloc_ns, wait_ns + search_ns);
	count_in(stats, wait_ns, wait_ns);
	if (counted->args[ARG_LIMIT] <= PFN_32BIT) {
		count_in(stats, allocs_32bit, 1);
		count_in(stats, failures_32bit, !call->result);
	}
	if (search_ns >= LONG_SEARCH_NS) {
		count_in(stats, long_searches, 1);
		count_in(stats, long_search_ns, search_ns);
	}
}

static __always_inline void domain_request(const struct call *call, __u32 slot)
{
	struct domain_stats *stats = domain_of(call, slot);
	struct size_stats *size;

	if (!stats)
		return;
	size = stats->sizes;
	for (int order = 0; order < NR_SIZE_CLASSES - 1 &&
			    call->counted.args[ARG_PAGES] > 1ULL << order;
	     order++)
		size++;
	count_in(size, requests, 1);
	if (!call->result)
		count_in(size, failures, 1);
	else if (!call->inner_calls &&
		 call->counted.args[ARG_PAGES] <= IOVA_CACHE_MAX_PAGES)
		count_in(size, hits, 1);
	else if (call->counted.args[ARG_LIMIT] <= PFN_32BIT)
		count_in(size, misses_32bit, 1);
}

static __always_inline void domain_free(const struct call *call, __u32 slot)
{
	struct domain_stats *stats = domain_of(call, slot);

	if (stats)
		count_in(stats, frees, 1);
}

#endif
