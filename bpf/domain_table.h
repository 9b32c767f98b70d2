/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_DOMAIN_TABLE_H
#define BPF_DOMAIN_TABLE_H

/*
 * The IOVA domains of all engines. One is known by a number, because its address
 * may be another's once it is freed. All objects share these maps.
 */

#include "bpf/base.h"

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, MAX_DOMAINS);
	__type(key, __u32);
	__type(value, struct domain);
} domains SEC(".maps");

/* From the address of a domain that has not been freed. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_DOMAINS);
	__type(key, __u64);
	__type(value, __u32);
} domain_numbers SEC(".maps");

/* Only --stacks fills it. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_HELD_RANGES);
	__type(key, struct held_key);
	__type(value, struct held_range);
} held_ranges SEC(".maps");

#define NO_DOMAIN 0

#define count_in(stats, member, amount) \
	__sync_fetch_and_add(&(stats)->member, amount)

static __always_inline void raise_to(__u64 *most, __s64 value)
{
	for (int try = 0; try < 2; try++) {
		__s64 old = *most;

		if (value > old)
			__sync_val_compare_and_swap(most, old, value);
	}
}

/* NULL for NO_DOMAIN. */
static __always_inline struct domain *domain_numbered(__u32 number)
{
	__u32 index = number - 1;

	return bpf_map_lookup_elem(&domains, &index);
}

static __always_inline __u32 number_of_domain_at(__u64 address)
{
	__u32 *number = bpf_map_lookup_elem(&domain_numbers, &address);

	return number ? *number : NO_DOMAIN;
}

static __always_inline __u64 size_class_of(__u64 pages)
{
	__u64 size_class = 0;

	/* Without a branch, so that the verifier has one path to follow. */
	for (int order = 0; order < NR_SIZE_CLASSES - 1; order++) {
		__u64 is_larger = ((1ULL << order) - pages) >> 63;

		barrier_var(is_larger);
		size_class += is_larger;
	}
	return size_class;
}

/* For a free of any kind, before the range can go to another caller. */
static __always_inline void release_range(struct domain *domain, __u32 number,
					  __u64 pfn)
{
	struct held_key key = { number, pfn };

	if (config.stacks && shared.running &&
	    !bpf_map_delete_elem(&held_ranges, &key))
		count_in(domain, held, -1);
}

#endif
