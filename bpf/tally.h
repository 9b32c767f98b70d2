/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_TALLY_H
#define BPF_TALLY_H

#include "bpf/base.h"

/*
 * The loader sets the size. The kernel never runs a program inside itself on
 * one CPU, so a field that only one program writes needs no atomic update.
 */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct tally);
} tallies SEC(".maps");

static __always_inline struct tally *tally_at(__u32 index)
{
	return bpf_map_lookup_elem(&tallies, &index);
}

static __always_inline void tally_time(struct tally *tally, __u64 ns)
{
	__u64 bucket = bucket_of(ns);

	barrier_var(bucket);
	if (bucket >= NR_BUCKETS)
		return;
	if (ns > tally->max)
		tally->max = ns;
	if (~ns > tally->not_min)
		tally->not_min = ~ns;
	tally->sum += ns;
	tally->buckets[bucket]++;
}

#endif
