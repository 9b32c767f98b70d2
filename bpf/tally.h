/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_TALLY_H
#define BPF_TALLY_H

#include "bpf/base.h"

/*
 * The loader sets both sizes, and reads it as it does a PER_CPU_ARRAY(). The kernel
 * never runs a program inside itself on one CPU, so a field of a CPU's part that
 * only one program writes needs no atomic update.
 */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(struct tally));
} tallies SEC(".maps");

static __always_inline struct tally *tally_part(__u32 number)
{
	return bpf_map_lookup_elem(&tallies, &number);
}

/* This CPU's part. */
static __always_inline struct tally *tally_at(__u32 index)
{
	__u32 cpu = bpf_get_smp_processor_id();

	return tally_part(index * config.tally_parts + cpu);
}

/* @own_part is this CPU's, by its address. Global, so that it is verified once. */
__noinline int count_in_group(__u64 own_part, __u64 ns)
{
	__u32 cpu = bpf_get_smp_processor_id();
	struct tally *part = tally_part(0);
	__u64 first_part, bucket;

	if (!part || !config.histograms)
		return 0;
	first_part = (own_part - address_of(part)) / sizeof(*part) - cpu;
	bucket = bucket_of(ns) - NR_SHORT_BUCKETS;
	part = tally_part(first_part + config.nr_cpus +
			  cpu / CPUS_PER_GROUP * PARTS_PER_GROUP +
			  bucket / BUCKETS_PER_PART);
	bucket %= BUCKETS_PER_PART;
	barrier_var(bucket);
	if (part && bucket < BUCKETS_PER_PART)
		__sync_fetch_and_add(&part->buckets[bucket], 1);
	return 0;
}

/* Adds a duration. False if the object keeps none. */
static __always_inline bool tally_time(struct tally *tally, __u64 ns)
{
	if (unlikely(!config.histograms)) {
		keep_branch();
		return false;
	}
	if (unlikely(ns >= tally->past_max)) {
		if (!tally->past_max)
			tally->min = ns;
		tally->past_max = ns + 1;
	} else if (unlikely(ns < tally->min)) {
		tally->min = ns;
	}
	tally->sum += ns;
	if (likely(ns < SHORT_NS))
		tally->buckets[shared_moved_by(ns)->short_bucket[0]]++;
	else
		count_in_group(address_of(tally), ns);
	keep_branch();
	return true;
}

#endif
