/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_CACHE_H
#define KMOD_IOVA_CACHE_H

/*
 * A per-CPU cache for an allocator's fast calls. It keeps a few freed ranges of
 * each small size, which the allocator still counts as taken.
 */

#include <linux/cpumask.h>
#include <linux/log2.h>
#include <linux/percpu.h>
#include <linux/spinlock.h>

/* 1 to 32 pages, as iova.c serves. */
#define MS_CACHE_ORDERS 6
#define MS_CACHE_MAX_PAGES (1UL << (MS_CACHE_ORDERS - 1))
#define MS_CACHE_DEPTH 127

struct ms_cpu_cache {
	/* Only a flush takes another CPU's. It nests outside the domain's. */
	spinlock_t lock;
	struct ms_cache_stack {
		unsigned long count, pfns[MS_CACHE_DEPTH];
	} stacks[MS_CACHE_ORDERS];
};

struct ms_cache {
	struct ms_cpu_cache __percpu *cpus; /* free it with free_percpu() */
};

static inline int ms_cache_init(struct ms_cache *cache)
{
	int cpu;

	cache->cpus = alloc_percpu(struct ms_cpu_cache);
	if (!cache->cpus)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		spin_lock_init(&per_cpu_ptr(cache->cpus, cpu)->lock);
	return 0;
}

/*
 * Takes a range that ends at or below @limit_pfn; 0 if there is none. A @size
 * that the cache serves is rounded up, and a new range must be of that size.
 */
static inline unsigned long ms_cache_get(struct ms_cache *cache,
					 unsigned long *size,
					 unsigned long limit_pfn)
{
	unsigned long flags, highest, pfn = 0;
	struct ms_cache_stack *stack;
	struct ms_cpu_cache *local;

	if (!*size || *size > MS_CACHE_MAX_PAGES)
		return 0;
	*size = roundup_pow_of_two(*size);
	if (limit_pfn < *size)
		return 0;
	highest = limit_pfn - *size + 1;
	local = raw_cpu_ptr(cache->cpus);
	stack = &local->stacks[ilog2(*size)];
	spin_lock_irqsave(&local->lock, flags);
	for (unsigned long i = stack->count; i--;) {
		if (stack->pfns[i] <= highest) {
			pfn = stack->pfns[i];
			stack->pfns[i] = stack->pfns[--stack->count];
			break;
		}
	}
	spin_unlock_irqrestore(&local->lock, flags);
	return pfn;
}

/* Returns whether it kept the range. If not, the caller frees that. */
static inline bool ms_cache_put(struct ms_cache *cache, unsigned long pfn,
				unsigned long size)
{
	struct ms_cache_stack *stack;
	struct ms_cpu_cache *local;
	unsigned long flags;
	bool has_room;

	if (size > MS_CACHE_MAX_PAGES)
		return false;
	local = raw_cpu_ptr(cache->cpus);
	stack = &local->stacks[order_base_2(size)];
	spin_lock_irqsave(&local->lock, flags);
	has_room = stack->count < MS_CACHE_DEPTH;
	if (has_room)
		stack->pfns[stack->count++] = pfn;
	spin_unlock_irqrestore(&local->lock, flags);
	return has_room;
}

/* Gives every range to @free. Offline CPUs' too, so hotplug needs no callback. */
static inline void ms_cache_flush(struct ms_cache *cache,
				  void (*free)(void *domain, unsigned long pfn),
				  void *domain)
{
	unsigned long flags;
	int cpu;

	for_each_possible_cpu(cpu) {
		struct ms_cpu_cache *local = per_cpu_ptr(cache->cpus, cpu);

		spin_lock_irqsave(&local->lock, flags);
		for (struct ms_cache_stack *stack = local->stacks;
		     stack < local->stacks + MS_CACHE_ORDERS; stack++)
			while (stack->count)
				free(domain, stack->pfns[--stack->count]);
		spin_unlock_irqrestore(&local->lock, flags);
	}
}

#endif
