/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_CACHE_H
#define KMOD_IOVA_CACHE_H

/*
 * The cache behind an allocator's fast calls. It keeps freed ranges of each small
 * size, which the allocator still counts as taken. Each CPU has two magazines of
 * them, and passes full ones to the other CPUs through a depot.
 *
 * A CPU's lock nests outside the depot's, and both outside the domain's.
 */

#include <linux/cpumask.h>
#include <linux/log2.h>
#include <linux/percpu.h>
#include <linux/slab.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

/* 1 to 32 pages, as the kernel's own cache serves. */
#define MS_CACHE_ORDERS 6
#define MS_CACHE_MAX_PAGES (1UL << (MS_CACHE_ORDERS - 1))
/* With its two other words, a magazine fills 1 KiB. */
#define MS_MAGAZINE_SIZE 126
/* A depot with more magazines than there are CPUs gives one back this often. */
#define MS_DEPOT_TRIM_DELAY (HZ / 10)

struct ms_magazine {
	struct ms_magazine *next; /* in the depot */
	unsigned long count, pfns[MS_MAGAZINE_SIZE];
};

struct ms_cpu_cache {
	spinlock_t lock; /* only a flush takes another CPU's */
	/* Either is NULL until it is needed. The spare is full or empty. */
	struct ms_magazine_pair {
		struct ms_magazine *in_use, *spare;
	} pairs[MS_CACHE_ORDERS];
} ____cacheline_aligned_in_smp;

/* Frees ranges in the domain's allocator, under one hold of its lock. */
typedef void ms_give_back(void *domain, const unsigned long *pfns,
			  unsigned long count);

struct ms_cache {
	struct ms_cpu_cache __percpu *cpus;
	ms_give_back *give_back;
	void *domain;
	struct delayed_work trim;
	struct ms_depot {
		spinlock_t lock;
		unsigned int count;
		struct ms_magazine *full;
	} depots[MS_CACHE_ORDERS];
};

static inline struct ms_magazine *depot_take(struct ms_depot *depot)
{
	struct ms_magazine *magazine = depot->full;

	if (magazine) {
		depot->full = magazine->next;
		depot->count--;
	}
	return magazine;
}

/* Call it under the lock that guarded the magazine, so that a flush misses no range. */
static inline void magazine_give_back(struct ms_cache *cache,
				      struct ms_magazine *magazine)
{
	if (!magazine || !magazine->count)
		return;
	cache->give_back(cache->domain, magazine->pfns, magazine->count);
	magazine->count = 0;
}

/* Gives back one magazine, if there are more than @keep. Returns whether there were. */
static inline bool depot_shrink(struct ms_cache *cache, struct ms_depot *depot,
				unsigned int keep)
{
	struct ms_magazine *magazine;
	unsigned long flags;
	bool too_many;

	spin_lock_irqsave(&depot->lock, flags);
	too_many = depot->count > keep;
	magazine = too_many ? depot_take(depot) : NULL;
	magazine_give_back(cache, magazine);
	spin_unlock_irqrestore(&depot->lock, flags);
	kfree(magazine);
	return too_many;
}

/* The profile knows it by this name, which is that of the kernel's own. */
static void iova_depot_work_func(struct work_struct *work)
{
	struct ms_cache *cache = container_of(work, struct ms_cache, trim.work);

	for (int order = 0; order < MS_CACHE_ORDERS; order++)
		if (depot_shrink(cache, &cache->depots[order],
				 num_online_cpus()))
			schedule_delayed_work(&cache->trim,
					      MS_DEPOT_TRIM_DELAY);
}

/* @cache is zeroed. */
static inline int ms_cache_init(struct ms_cache *cache, ms_give_back *give_back,
				void *domain)
{
	int cpu;

	cache->cpus = alloc_percpu(struct ms_cpu_cache);
	if (!cache->cpus)
		return -ENOMEM;
	for_each_possible_cpu(cpu)
		spin_lock_init(&per_cpu_ptr(cache->cpus, cpu)->lock);
	for (int order = 0; order < MS_CACHE_ORDERS; order++)
		spin_lock_init(&cache->depots[order].lock);
	cache->give_back = give_back;
	cache->domain = domain;
	INIT_DELAYED_WORK(&cache->trim, iova_depot_work_func);
	return 0;
}

/* For a domain that is about to go: its ranges are not given back. */
static inline void ms_cache_destroy(struct ms_cache *cache)
{
	int cpu;

	cancel_delayed_work_sync(&cache->trim);
	for (int order = 0; order < MS_CACHE_ORDERS; order++) {
		for_each_possible_cpu(cpu) {
			struct ms_magazine_pair *pair =
				&per_cpu_ptr(cache->cpus, cpu)->pairs[order];

			kfree(pair->in_use);
			kfree(pair->spare);
		}
		while (cache->depots[order].count)
			kfree(depot_take(&cache->depots[order]));
	}
	free_percpu(cache->cpus);
}

/* Puts a full magazine in use, in place of an empty one. Returns whether there is one. */
static noinline bool load_full_magazine(struct ms_depot *depot,
					struct ms_magazine_pair *pair)
{
	if (!pair->spare || !pair->spare->count) {
		struct ms_magazine *full;

		spin_lock(&depot->lock);
		full = depot_take(depot);
		spin_unlock(&depot->lock);
		if (!full)
			return false;
		kfree(pair->spare);
		pair->spare = full;
	}
	swap(pair->in_use, pair->spare);
	return true;
}

/* Puts an empty magazine in use, in place of a full one. Returns whether there is one. */
static noinline bool load_empty_magazine(struct ms_cache *cache,
					 struct ms_depot *depot,
					 struct ms_magazine_pair *pair)
{
	if (!pair->spare || pair->spare->count) {
		struct ms_magazine *empty =
			kmalloc(sizeof(*empty), GFP_ATOMIC | __GFP_NOWARN);

		if (!empty)
			return false;
		empty->count = 0;
		if (pair->spare) {
			spin_lock(&depot->lock);
			pair->spare->next = depot->full;
			depot->full = pair->spare;
			depot->count++;
			spin_unlock(&depot->lock);
			schedule_delayed_work(&cache->trim,
					      MS_DEPOT_TRIM_DELAY);
		}
		pair->spare = empty;
	}
	swap(pair->in_use, pair->spare);
	return true;
}

/* The newest range that starts at or below @highest; 0 if there is none. */
static inline unsigned long magazine_take(struct ms_magazine *magazine,
					  unsigned long highest)
{
	for (unsigned long i = magazine->count; i--;) {
		unsigned long pfn = magazine->pfns[i];

		if (pfn <= highest) {
			magazine->pfns[i] = magazine->pfns[--magazine->count];
			return pfn;
		}
	}
	return 0;
}

/* A range of 2^@order pages that ends at or below @limit_pfn; 0 if there is none. */
static __always_inline unsigned long
cache_take(struct ms_cache *cache, unsigned int order, unsigned long limit_pfn)
{
	struct ms_cpu_cache *local = raw_cpu_ptr(cache->cpus);
	struct ms_magazine_pair *pair = &local->pairs[order];
	unsigned long flags, pfn = 0;

	if (unlikely(limit_pfn < 1UL << order))
		return 0;
	spin_lock_irqsave(&local->lock, flags);
	if (likely(pair->in_use && pair->in_use->count) ||
	    load_full_magazine(&cache->depots[order], pair))
		pfn = magazine_take(pair->in_use,
				    limit_pfn - (1UL << order) + 1);
	spin_unlock_irqrestore(&local->lock, flags);
	return pfn;
}

/* Returns whether it kept the range. If not, the caller frees that. */
static __always_inline bool ms_cache_put(struct ms_cache *cache,
					 unsigned long pfn, unsigned long size)
{
	struct ms_cpu_cache *local = raw_cpu_ptr(cache->cpus);
	unsigned int order = order_base_2(size);
	struct ms_magazine_pair *pair;
	unsigned long flags;
	bool has_room;

	if (order >= MS_CACHE_ORDERS)
		return false;
	pair = &local->pairs[order];
	spin_lock_irqsave(&local->lock, flags);
	has_room = likely(pair->in_use &&
			  pair->in_use->count < MS_MAGAZINE_SIZE) ||
		   load_empty_magazine(cache, &cache->depots[order], pair);
	if (has_room)
		pair->in_use->pfns[pair->in_use->count++] = pfn;
	spin_unlock_irqrestore(&local->lock, flags);
	return has_room;
}

/* Gives back every range, offline CPUs' too. */
static noinline void cache_flush(struct ms_cache *cache)
{
	int cpu;

	for (int order = 0; order < MS_CACHE_ORDERS; order++) {
		for_each_possible_cpu(cpu) {
			struct ms_cpu_cache *local =
				per_cpu_ptr(cache->cpus, cpu);
			unsigned long flags;

			spin_lock_irqsave(&local->lock, flags);
			magazine_give_back(cache, local->pairs[order].in_use);
			magazine_give_back(cache, local->pairs[order].spare);
			spin_unlock_irqrestore(&local->lock, flags);
		}
		/* Only as many as there are now, since other CPUs may keep adding. */
		for (unsigned int left = READ_ONCE(cache->depots[order].count);
		     left; left--)
			depot_shrink(cache, &cache->depots[order], 0);
	}
}

/*
 * An aligned range from the cache, or else from @alloc; 0 for failure. With
 * @may_flush, it empties the cache before it fails.
 */
static __always_inline unsigned long
ms_cache_alloc(struct ms_cache *cache, unsigned long size,
	       unsigned long limit_pfn, bool may_flush,
	       unsigned long (*alloc)(void *domain, unsigned long size,
				      unsigned long limit_pfn))
{
	unsigned long pfn;

	if (size - 1 < MS_CACHE_MAX_PAGES) {
		unsigned int order = order_base_2(size);

		pfn = cache_take(cache, order, limit_pfn);
		if (likely(pfn))
			return pfn;
		/* Once it is cached, it must serve any request of its order. */
		size = 1UL << order;
	}
	pfn = alloc(cache->domain, size, limit_pfn);
	if (likely(pfn) || !may_flush)
		return pfn;
	cache_flush(cache);
	return alloc(cache->domain, size, limit_pfn);
}

#endif
