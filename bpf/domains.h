/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_DOMAINS_H
#define BPF_DOMAINS_H

/*
 * What each IOVA domain was asked for, and where its time went. The functions
 * are not inlined, because the programs' own stacks have no room to spare.
 */

#include "bpf/cache_count.h"
#include "bpf/calls.h"

/* So that one limit's failures leave room for another's. */
#define FAILED_SIZES_PER_LIMIT 3
/* For about 250,000 ranges. The caller waits meanwhile, maybe with interrupts off. */
#define MOST_STEPS_AFTER_FAILURE (1 << 19)

#define LAST_32BIT_ADDRESS 0xffffffffULL
#define USUAL_GRANULE 4096

/* The bytes in one of the domain's pages, which need not be as large as the CPU's. */
static __always_inline __u64 granule_of(const struct domain *domain)
{
	__u32 offset = domain->layout.granule;

	return offset ? read_word(domain->address + offset) : USUAL_GRANULE;
}

static __always_inline __u32 add_domain(__u64 address, __u32 slot)
{
	__u32 number = shared.nr_domains < MAX_DOMAINS ?
			       __sync_fetch_and_add(&shared.nr_domains, 1) + 1 :
			       NO_DOMAIN;
	struct domain *domain = domain_numbered(number);

	if (!domain) {
		__sync_fetch_and_add(&shared.domains_lost, 1);
		return NO_DOMAIN;
	}
	domain->address = address;
	domain->probe = config.iova_probe;
	domain->slot = slot;
	bpf_probe_read_kernel(
		&domain->layout, sizeof(domain->layout),
		(const void *)&config.domain_layouts[slot % NR_ALLOCATOR_SLOTS]);
	domain->last_32bit_pfn = LAST_32BIT_ADDRESS / granule_of(domain);
	count_cached(domain);
	for (int order = 0; order < NR_CACHED_CLASSES; order++)
		domain->cache[order].at_start = domain->cached[order];
	if (!bpf_map_update_elem(&domain_numbers, &address, &number,
				 BPF_NOEXIST))
		return number;
	/* Another CPU has been quicker. */
	domain->address = 0;
	return number_of_domain_at(address);
}

/* The number of the domain that a call was on, or NO_DOMAIN while nothing is counted. */
__noinline __u32 note_call_on(__u64 address, __u32 slot)
{
	__u32 number = number_of_domain_at(address);
	struct domain *domain;

	if (number == NO_DOMAIN && shared.running)
		number = add_domain(address, slot);
	domain = domain_numbered(number);
	if (domain)
		count_in(domain, calls, 1);
	return shared.running ? number : NO_DOMAIN;
}

/* From here on, the call's arguments have its domain's number in place of the address. */
static __always_inline void number_domain(struct call *call, __u32 slot)
{
	__u64 *domain = &call->counted.args[ARG_DOMAIN];

	if (DETAIL)
		*domain = call->matched ? note_call_on(*domain, slot) :
					  NO_DOMAIN;
}

static __always_inline struct domain *
domain_of(const struct counted_event *counted)
{
	return counted ? domain_numbered(counted->args[ARG_DOMAIN]) : NULL;
}

/* A call's time in two parts. A task that was preempted was not working meanwhile. */
struct split_time {
	__u64 wait_ns, work_ns;
};

/*
 * run_delay() - @tag is the time to leave out of the work: preemption, and waits
 * for other locks. @tag starts as run_delay() at the call's entry, and
 * wait_returned() adjusts it after each wait.
 */
static __always_inline struct split_time
split_time_of(const struct counted_event *counted, __u32 tag)
{
	__u64 wait_ns = counted->wait_ns < counted->ns ? counted->wait_ns :
							 counted->ns;
	__u64 left_out_ns = (__u64)(run_delay() - tag) * RUN_DELAY_UNIT_NS;

	return (struct split_time){ wait_ns, sub_or_zero(counted->ns - wait_ns,
							 left_out_ns) };
}

__noinline int domain_alloc(const struct counted_event *counted, __u32 tag,
			    __u64 result, __u64 began_ns)
{
	struct domain *domain = domain_of(counted);
	struct domain_stats *stats;
	struct split_time time;

	if (!domain)
		return 0;
	stats = &domain->stats;
	time = split_time_of(counted, tag);
	if (result)
		domain->changed_ns = bpf_ktime_get_ns();
	else
		domain->failure_began_ns = began_ns;
	count_in(stats, allocs, 1);
	count_in(stats, failures, !result);
	count_in(stats, alloc_ns, time.wait_ns + time.work_ns);
	count_in(stats, wait_ns, time.wait_ns);
	if (counted->args[ARG_LIMIT] <= domain->last_32bit_pfn) {
		count_in(stats, allocs_32bit, 1);
		count_in(stats, failures_32bit, !result);
	}
	if (time.work_ns >= LONG_SEARCH_NS) {
		count_in(stats, long_searches, 1);
		count_in(stats, long_search_ns, time.work_ns);
	}
	return 0;
}

/* At the start of free_iova(). */
__noinline int domain_begin_free(__u64 address, __u64 pfn)
{
	__u32 number = number_of_domain_at(address);
	struct domain *domain = domain_numbered(number);

	if (!domain)
		return 0;
	domain->changed_ns = bpf_ktime_get_ns();
	release_range(domain, number, pfn);
	return 0;
}

__noinline int domain_free(const struct counted_event *counted, __u32 tag)
{
	struct domain *domain = domain_of(counted);
	struct split_time time;

	if (!domain)
		return 0;
	time = split_time_of(counted, tag);
	domain->changed_ns = bpf_ktime_get_ns();
	count_in(&domain->stats, frees, 1);
	count_in(&domain->free_stats, free_ns, time.wait_ns + time.work_ns);
	count_in(&domain->free_stats, free_wait_ns, time.wait_ns);
	return 0;
}

/* For alloc_iova_fast(), which has made @inner_calls to alloc_iova(). */
__noinline int domain_request(const struct counted_event *counted,
			      __u32 inner_calls, __u64 result)
{
	struct domain *domain = domain_of(counted);
	struct cache_stats *cache;
	struct size_stats *size;
	__u64 order;

	if (!domain)
		return 0;
	order = size_class_of(counted->args[ARG_PAGES]);
	size = &domain->stats.sizes[order];
	count_in(size, requests, 1);
	/* It tries a second time only after it has emptied the cache. */
	if (inner_calls > 1)
		count_in(domain, cache_flushes, 1);
	if (!result)
		count_in(size, failures, 1);
	else if (!inner_calls && order < NR_CACHED_CLASSES)
		count_in(size, hits, 1);
	else if (counted->args[ARG_LIMIT] <= domain->last_32bit_pfn)
		count_in(size, misses_32bit, 1);
	barrier_var(order);
	if (!result || order >= NR_CACHED_CLASSES)
		return 0;
	cache = &domain->cache[order];
	mark_caching_cpu(domain, bpf_get_smp_processor_id());
	raise_to(&cache->peak, size->requests - size->failures - cache->frees);
	/* The cache was first counted when this call had taken its range. */
	if (!inner_calls && domain->calls == 1)
		cache->at_start++;
	return 0;
}

/* For a range that goes to a caller outside the allocator, whose stack has that hash. */
__noinline int domain_hand_out(const struct counted_event *counted, __u64 pfn,
			       __u64 stack)
{
	struct domain *domain = domain_of(counted);
	struct held_range range;
	struct held_key key;

	if (!domain)
		return 0;
	key = (struct held_key){ counted->args[ARG_DOMAIN], pfn };
	range = (struct held_range){ stack, counted->args[ARG_PAGES],
				     count_in(domain, handed_out, 1) };
	if (!config.stacks)
		return 0;
	if (bpf_map_update_elem(&held_ranges, &key, &range, BPF_ANY))
		__sync_fetch_and_add(&shared.held_ranges_lost, 1);
	else
		raise_to(&domain->most_held, count_in(domain, held, 1) + 1);
	return 0;
}

/* The same for the entry that alloc_iova() returns. */
static __always_inline void
domain_hand_out_entry(const struct counted_event *counted, __u32 slot,
		      __u64 entry, __u64 stack)
{
	const volatile struct tree_layout *layout =
		&config.domain_layouts[slot % NR_ALLOCATOR_SLOTS].tree;

	if (layout->kind != RANGE_TREE_UNKNOWN)
		domain_hand_out(counted, read_word(entry + layout->pfn_lo),
				stack);
}

/* Counts it if it is like an earlier one. Returns a free place for it, or none: -1. */
__noinline int place_for_failure(struct domain *domain, __u64 pages,
				 __u64 limit_pfn, enum request_kind kind)
{
	__u64 with_its_limit = 0;

	for (int i = 0; domain && i < MAX_FAILED_REQUESTS; i++) {
		struct failed_request *failed = &domain->failed[i];

		if (!failed->count)
			return with_its_limit < FAILED_SIZES_PER_LIMIT ? i : -1;
		if (failed->limit_pfn != limit_pfn)
			continue;
		if (failed->pages == pages && failed->kind == kind) {
			count_in(failed, count, 1);
			return -1;
		}
		with_its_limit++;
	}
	return -1;
}

/* For a failure that reaches the caller. */
__noinline int domain_failure(const struct counted_event *counted,
			      enum request_kind kind)
{
	struct domain *domain = domain_of(counted);
	__u64 pages, limit_pfn, place;
	struct failed_request *failed;

	if (!domain)
		return 0;
	count_in(domain, failed_requests, 1);
	count_in(domain, failed_first_tries, kind == REQUEST_FIRST_TRY);
	pages = counted->args[ARG_PAGES];
	limit_pfn = counted->args[ARG_LIMIT];
	pages = pages < HIGHEST_PFN ? pages : HIGHEST_PFN;
	limit_pfn = limit_pfn < HIGHEST_PFN ? limit_pfn : HIGHEST_PFN;
	place = place_for_failure(domain, pages, limit_pfn, kind);
	barrier_var(place);
	if (place >= MAX_FAILED_REQUESTS ||
	    __sync_val_compare_and_swap(&domain->busy, 0, 1))
		return 0;
	failed = &domain->failed[place];
	/* Another CPU may have filled it since. */
	if (!failed->count) {
		failed->pages = pages;
		failed->limit_pfn = limit_pfn;
		failed->kind = kind;
		failed->count = 1;
		/* alloc_iova_fast() rounds small sizes up. */
		if ((kind == REQUEST_FAST || kind == REQUEST_FIRST_TRY) &&
		    pages <= IOVA_CACHE_MAX_PAGES)
			pages = 1ULL << size_class_of(pages);
		if (walk_ranges(domain, pages, limit_pfn,
				kind != REQUEST_UNALIGNED,
				MOST_STEPS_AFTER_FAILURE)) {
			failed->space = domain->walk.space;
			/* A gap that came later must not be held against the search. */
			failed->reading =
				domain->changed_ns < domain->failure_began_ns ?
					READING_EXACT :
					READING_ROUGH;
		}
	}
	release(&domain->busy);
	return 0;
}

#endif
