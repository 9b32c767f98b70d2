/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_TALLY_H
#define BPF_TALLY_H

#include "bpf/base.h"

/*
 * The loader sets the size. The kernel never runs a program inside itself on
 * one CPU, so a field that only one program writes needs no atomic update.
 */
PER_CPU_ARRAY(tallies, struct tally, 1);

static __always_inline struct tally *tally_at(__u32 index)
{
	return this_cpu_element(&tallies, index);
}

static __always_inline void tally_time(struct tally *tally, __u64 ns)
{
	__u64 bucket = bucket_of(ns);

	barrier_var(bucket);
	if (bucket >= NR_BUCKETS)
		return;
	if (ns > tally->max)
		tally->max = ns;
	if (~ns > tally->inverted_min)
		tally->inverted_min = ~ns;
	tally->sum += ns;
	tally->buckets[bucket]++;
}

#endif
