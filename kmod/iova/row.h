/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_ROW_H
#define KMOD_IOVA_ROW_H

/*
 * Makes one of our allocators a row of an engine's table, with the functions that
 * probes attach to. The allocator's file defines these first:
 *
 *	MS_ALLOCATOR		its name, unquoted
 *	MS_ALLOCATOR_NUMBER	its enum ms_allocator
 *	MS_ALLOCATOR_RANGES	the path of its ranges.h
 */

#include <linux/sizes.h>
#include <linux/stringify.h>

#include "kmod/engine/hooks.h"
#include "kmod/iova/cache.h"
#include "kmod/iova/rows.h"
/* After the cache, so that it times the domain's lock and not the cache's. */
#include "kmod/lock_time.h"

#include MS_ALLOCATOR_RANGES

#include "kmod/iova/calls.h"

/* Probes find these as ENGINE__ALLOCATOR_alloc_iova, and so on. */
#define EXPAND_AND_OWN(name) MS_OWN(name)
#define PROBED_NAME(suffix) EXPAND_AND_OWN(__PASTE(MS_ALLOCATOR, suffix))
#define own_alloc_iova PROBED_NAME(_alloc_iova)
#define own_alloc_iova_fast PROBED_NAME(_alloc_iova_fast)
#define own_free_iova PROBED_NAME(_free_iova)
/* These two are only ever called through the row, so they cannot be inlined. */
#define row_free_fast PROBED_NAME(_free_iova_fast)
#define row_destroy PROBED_NAME(_put_iova_domain)

struct ms_domain {
	struct ms_ranges ranges;
	struct ms_cache cache;
	unsigned long granule; /* only for probes to read */
};

static MS_PROBED struct ms_entry *own_alloc_iova(struct ms_domain *domain,
						 unsigned long size,
						 unsigned long limit_pfn,
						 bool size_aligned)
{
	return ms_alloc_range(&domain->ranges, size, limit_pfn, size_aligned);
}

MS_HOOKED_ALLOC(struct ms_entry *, row_alloc_iova, struct ms_domain,
		MS_IOVA_WHAT(MS_ALLOCATOR_NUMBER, MS_CALL_ALLOC),
		own_alloc_iova)

static __always_inline unsigned long row_alloc(struct ms_domain *domain,
					       unsigned long size,
					       unsigned long limit_pfn,
					       bool size_aligned)
{
	struct ms_entry *entry =
		hooked_row_alloc_iova(domain, size, limit_pfn, size_aligned);

	return entry ? entry->pfn_lo : 0;
}

static MS_PROBED bool own_free_iova(struct ms_domain *domain, unsigned long pfn)
{
	return ms_free_range(&domain->ranges, pfn);
}

MS_HOOKED_FREE(row_free_iova, struct ms_domain, MS_ALLOCATOR_NUMBER,
	       own_free_iova)

static __always_inline unsigned long
alloc_for_cache(void *domain, unsigned long size, unsigned long limit_pfn)
{
	return row_alloc(domain, size, limit_pfn, true);
}

static void free_for_cache(void *domain, const unsigned long *pfns,
			   unsigned long count)
{
	ms_free_ranges(&((struct ms_domain *)domain)->ranges, pfns, count);
}

static MS_PROBED unsigned long own_alloc_iova_fast(struct ms_domain *domain,
						   unsigned long size,
						   unsigned long limit_pfn,
						   bool may_flush)
{
	return ms_cache_alloc(&domain->cache, size, limit_pfn, may_flush,
			      alloc_for_cache);
}

MS_HOOKED_ALLOC(unsigned long, row_alloc_iova_fast, struct ms_domain,
		MS_IOVA_WHAT(MS_ALLOCATOR_NUMBER, MS_CALL_ALLOC_FAST),
		own_alloc_iova_fast)

static void row_free_fast(struct ms_domain *domain, unsigned long pfn,
			  unsigned long size)
{
	if (!ms_cache_put(&domain->cache, pfn, size))
		hooked_row_free_iova(domain, pfn);
}

static bool row_find(struct ms_domain *domain, unsigned long pfn,
		     struct ms_range *range)
{
	struct ms_entry *entry = ms_find_range(&domain->ranges, pfn);

	if (entry)
		*range = (struct ms_range){ entry->pfn_lo, entry->pfn_hi };
	return entry;
}

static bool row_reserve(struct ms_domain *domain, unsigned long first,
			unsigned long last)
{
	return ms_reserve_range(&domain->ranges, first, last);
}

static spinlock_t *row_lock(struct ms_domain *domain)
{
	return &domain->ranges.space.lock;
}

static struct ms_domain *row_create_with(unsigned long granule,
					 unsigned long start_pfn)
{
	struct ms_domain *domain = kzalloc(sizeof(*domain), GFP_KERNEL);

	if (!domain || ms_cache_init(&domain->cache, free_for_cache, domain)) {
		kfree(domain);
		return NULL;
	}
	ms_ranges_init(&domain->ranges, start_pfn);
	domain->granule = granule;
	return domain;
}

static struct ms_domain *row_create(void)
{
	return row_create_with(SZ_4K, 1);
}

static void row_destroy(struct ms_domain *domain)
{
	ms_cache_destroy(&domain->cache);
	ranges_destroy(&domain->ranges);
	kfree(domain);
}

static int row_init(void)
{
	entry_cache = kmem_cache_create(MS_ENGINE_NAME
					"_" __stringify(MS_ALLOCATOR) "_iova",
					sizeof(struct ms_entry), 0,
					SLAB_NO_MERGE, NULL);
	return entry_cache ? 0 : -ENOMEM;
}

static void row_exit(void)
{
	kmem_cache_destroy(entry_cache);
}

/* For the allocator's struct ms_iova_allocator. */
#define MS_ROW_OPERATIONS                                                      \
	.name = __stringify(MS_ALLOCATOR), .init = row_init, .exit = row_exit, \
	.create = row_create, .destroy = row_destroy, .alloc = row_alloc,      \
	.free = hooked_row_free_iova,                                          \
	.alloc_fast = hooked_row_alloc_iova_fast, .free_fast = row_free_fast,  \
	.find = row_find, .reserve = row_reserve, .lock = row_lock,            \
	.create_with = row_create_with

#endif
