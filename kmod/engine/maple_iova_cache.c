// SPDX-License-Identifier: GPL-2.0-only
/* Keeps a few freed ranges of each small size on each CPU, still allocated. */

#include <linux/cpumask.h>
#include <linux/log2.h>
#include <linux/percpu.h>
#include <linux/spinlock.h>

#include "kmod/engine/maple_iova.h"

/* 1 to 32 pages, as iova.c serves. */
#define NR_ORDERS 6
#define MAX_CACHED_SIZE (1UL << (NR_ORDERS - 1))
#define DEPTH 127

struct maple_iova_cache {
	/* Only a flush takes another CPU's. It nests outside the domain's. */
	spinlock_t lock;
	struct stack {
		unsigned long count, pfns[DEPTH];
	} stacks[NR_ORDERS];
};

int maple_iova_cache_init(struct maple_iova_domain *domain)
{
	int cpu;

	domain->caches = alloc_percpu(struct maple_iova_cache);
	if (!domain->caches)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		spin_lock_init(&per_cpu_ptr(domain->caches, cpu)->lock);
	return 0;
}

/* Takes a range that starts at or below @highest; 0 if there is none. */
static unsigned long pop(struct maple_iova_cache *cache, unsigned int order,
			 unsigned long highest)
{
	struct stack *stack = &cache->stacks[order];
	unsigned long flags, pfn = 0;

	spin_lock_irqsave(&cache->lock, flags);
	for (unsigned long i = stack->count; i--;) {
		if (stack->pfns[i] <= highest) {
			pfn = stack->pfns[i];
			stack->pfns[i] = stack->pfns[--stack->count];
			break;
		}
	}
	spin_unlock_irqrestore(&cache->lock, flags);
	return pfn;
}

static bool push(struct maple_iova_cache *cache, unsigned int order,
		 unsigned long pfn)
{
	struct stack *stack = &cache->stacks[order];
	unsigned long flags;
	bool has_room;

	spin_lock_irqsave(&cache->lock, flags);
	has_room = stack->count < DEPTH;
	if (has_room)
		stack->pfns[stack->count++] = pfn;
	spin_unlock_irqrestore(&cache->lock, flags);
	return has_room;
}

/* Offline CPUs too, so hotplug needs no callback. */
static void flush(struct maple_iova_domain *domain)
{
	unsigned long flags;
	int cpu;

	for_each_possible_cpu(cpu) {
		struct maple_iova_cache *cache =
			per_cpu_ptr(domain->caches, cpu);

		spin_lock_irqsave(&cache->lock, flags);
		for (struct stack *stack = cache->stacks;
		     stack < cache->stacks + NR_ORDERS; stack++)
			while (stack->count)
				maple_free_iova(domain,
						stack->pfns[--stack->count]);
		spin_unlock_irqrestore(&cache->lock, flags);
	}
}

MS_PROBED unsigned long maple_alloc_iova_fast(struct maple_iova_domain *domain,
					      unsigned long size,
					      unsigned long limit_pfn,
					      bool may_flush)
{
	struct maple_iova *entry;

	if (size && size <= MAX_CACHED_SIZE) {
		unsigned long pfn = 0;

		size = roundup_pow_of_two(size);
		if (limit_pfn >= size)
			pfn = pop(raw_cpu_ptr(domain->caches), ilog2(size),
				  limit_pfn - size + 1);
		if (pfn)
			return pfn;
	}
	entry = maple_alloc_iova(domain, size, limit_pfn, true);
	if (unlikely(!entry) && may_flush) {
		flush(domain);
		entry = maple_alloc_iova(domain, size, limit_pfn, true);
	}
	return entry ? entry->pfn_lo : 0;
}

void maple_free_iova_fast(struct maple_iova_domain *domain, unsigned long pfn,
			  unsigned long size)
{
	if (size > MAX_CACHED_SIZE ||
	    !push(raw_cpu_ptr(domain->caches), order_base_2(size), pfn))
		maple_free_iova(domain, pfn);
}
