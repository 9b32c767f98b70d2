/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_CACHE_COUNT_H
#define BPF_CACHE_COUNT_H

/* Counts the ranges in an IOVA domain's cache: each CPU's magazines, and the depot's. */

#include "bpf/range_walk.h"

/* Only its addresses are used; see on_cpu(). */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u64);
} cpu_marks SEC(".maps");

/*
 * per_cpu_ptr(). The kernel's table of offsets has no symbol without CONFIG_KALLSYMS_ALL,
 * but a CPU's offset is the same for every per-CPU pointer, and so for a map's.
 */
static __always_inline __u64 on_cpu(__u64 pointer, __u32 cpu)
{
	const __u32 zero = 0;
	void *mark = bpf_map_lookup_percpu_elem(&cpu_marks, &zero, cpu);
	__u64 marks = read_word(address_of(&cpu_marks) +
				bpf_core_field_offset(struct bpf_array, pptrs));

	return mark ? pointer + address_of(mark) - marks : 0;
}

static __always_inline __u64 of_class(__u64 start,
				      const struct class_member *member,
				      __u64 order)
{
	return start + member->offset + order * member->stride;
}

/* 0 if the domain has no cache. */
static __always_inline __u64 cache_of(const struct domain *domain)
{
	__u64 start = domain->address + domain->layout.cache.start;

	return domain->layout.cache.start_is_pointer ? read_word(start) : start;
}

static __always_inline void mark_caching_cpu(struct domain *domain, __u32 cpu)
{
	__u64 *word = &domain->caching_cpus[cpu % NR_CPU_MARKS / 64];
	__u64 bit = 1ULL << cpu % 64;

	if (!(*word & bit))
		__sync_fetch_and_or(word, bit);
}

/* Adds one CPU's magazines of one size, and with the first CPU's the depot. */
static long count_magazines(__u32 nth, struct step_context *context)
{
	struct domain *domain = context->domain;
	const struct cache_layout *layout = &domain->layout.cache;
	__u64 order = nth % NR_CACHED_CLASSES, cache = cache_of(domain);
	__u64 ranges = 0, part;
	__u32 cpu = nth / NR_CACHED_CLASSES;

	part = on_cpu(read_word(of_class(cache, &layout->cpus, order)), cpu);
	for (int i = 0; i < 2; i++) {
		__u64 magazine =
			read_word(of_class(part, &layout->magazines[i], order));
		__u64 count = magazine ? read_word(magazine + layout->count) :
					 0;

		/* One that has just gone to the depot may have a link there. */
		if (count <= layout->magazine_size)
			ranges += count;
	}
	if (ranges)
		mark_caching_cpu(domain, cpu);
	if (!cpu)
		ranges += (__u64)layout->magazine_size *
			  (__u32)read_word(
				  of_class(cache, &layout->depot_size, order));
	barrier_var(order);
	if (order < NR_CACHED_CLASSES)
		domain->cached[order] += ranges;
	return false;
}

/* Fills in the domain's @cached, and returns their sum. The caller has made it busy. */
__noinline __u64 count_cached(struct domain *domain)
{
	struct step_context context;
	__u64 sum = 0;

	if (!domain)
		return 0;
	context.domain = domain;
	__builtin_memset(domain->cached, 0, sizeof(domain->cached));
	if (domain->layout.cache.magazine_size && cache_of(domain))
		bpf_loop(config.nr_cpus * NR_CACHED_CLASSES, count_magazines,
			 &context, 0);
	for (int order = 0; order < NR_CACHED_CLASSES; order++)
		sum += domain->cached[order];
	return sum;
}

#endif
