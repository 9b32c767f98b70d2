// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes the place of a kernel's drivers/iommu/iova.c: the functions of its iova.h, by
 * one of maplescope's allocators. See scripts/lib/iova.sh.
 */

#include <linux/export.h>
#include <linux/iova.h>
#include <linux/mutex.h>

#include "kmod/iova/cache.h"
#include "kmod/iova/CHOSEN/ranges.h"

#include "kmod/iova/calls.h"

#ifdef MODULE
#error "maplescope's IOVA allocators need CONFIG_IOMMU_IOVA=y"
#endif

static_assert(offsetof(struct iova, pfn_lo) ==
	      offsetof(struct ms_entry, pfn_lo));
static_assert(offsetof(struct iova, pfn_hi) ==
	      offsetof(struct ms_entry, pfn_hi));

/* Probes must see the calls from within this file too, with all their arguments. */
#if __has_attribute(__noipa__)
#define PROBED __attribute__((__noipa__))
#else
#define PROBED noinline
#endif

/* The entries' cache is made for its first user, and stays. */
int iova_cache_get(void)
{
	static DEFINE_MUTEX(lock);

	guard(mutex)(&lock);
	if (!entry_cache)
		entry_cache = kmem_cache_create(
			"iommu_iova", sizeof(struct ms_entry), 0, 0, NULL);
	return entry_cache ? 0 : -ENOMEM;
}
EXPORT_SYMBOL_GPL(iova_cache_get);

void iova_cache_put(void)
{
}
EXPORT_SYMBOL_GPL(iova_cache_put);

unsigned long iova_rcache_range(void)
{
	return MS_CACHE_MAX_PAGES * PAGE_SIZE;
}

void init_iova_domain(struct iova_domain *domain, unsigned long granule,
		      unsigned long start_pfn)
{
	ms_ranges_init(&domain->ranges, start_pfn);
	domain->granule = granule;
	domain->start_pfn = start_pfn;
	domain->cache = NULL;
}
EXPORT_SYMBOL_GPL(init_iova_domain);

void put_iova_domain(struct iova_domain *domain)
{
	if (domain->cache)
		ms_cache_destroy(domain->cache);
	kfree(domain->cache);
	domain->cache = NULL;
	ranges_destroy(&domain->ranges);
}
EXPORT_SYMBOL_GPL(put_iova_domain);

PROBED struct iova *alloc_iova(struct iova_domain *domain, unsigned long size,
			       unsigned long limit_pfn, bool size_aligned)
{
	return (struct iova *)ms_alloc_range(&domain->ranges, size, limit_pfn,
					     size_aligned);
}
EXPORT_SYMBOL_GPL(alloc_iova);

PROBED void free_iova(struct iova_domain *domain, unsigned long pfn)
{
	ms_free_range(&domain->ranges, pfn);
}
EXPORT_SYMBOL_GPL(free_iova);

/* Not through free_iova(), so that a probe on both counts it once. */
void __free_iova(struct iova_domain *domain, struct iova *range)
{
	ms_free_range(&domain->ranges, range->pfn_lo);
}
EXPORT_SYMBOL_GPL(__free_iova);

struct iova *find_iova(struct iova_domain *domain, unsigned long pfn)
{
	return (struct iova *)ms_find_range(&domain->ranges, pfn);
}
EXPORT_SYMBOL_GPL(find_iova);

/* If a part was taken already, the result is only the range that holds @pfn_hi. */
struct iova *reserve_iova(struct iova_domain *domain, unsigned long pfn_lo,
			  unsigned long pfn_hi)
{
	if (!ms_reserve_range(&domain->ranges, pfn_lo, pfn_hi))
		return NULL;
	return find_iova(domain, pfn_hi);
}
EXPORT_SYMBOL_GPL(reserve_iova);

static __always_inline unsigned long
alloc_for_cache(void *domain, unsigned long size, unsigned long limit_pfn)
{
	struct iova *range = alloc_iova(domain, size, limit_pfn, true);

	return range ? range->pfn_lo : 0;
}

static void free_for_cache(void *domain, const unsigned long *pfns,
			   unsigned long count)
{
	ms_free_ranges(&((struct iova_domain *)domain)->ranges, pfns, count);
}

int iova_domain_init_rcaches(struct iova_domain *domain)
{
	struct ms_cache *cache = kzalloc(sizeof(*cache), GFP_KERNEL);

	if (!cache || ms_cache_init(cache, free_for_cache, domain)) {
		kfree(cache);
		return -ENOMEM;
	}
	domain->cache = cache;
	return 0;
}
EXPORT_SYMBOL_GPL(iova_domain_init_rcaches);

unsigned long alloc_iova_fast(struct iova_domain *domain, unsigned long size,
			      unsigned long limit_pfn, bool may_flush)
{
	return ms_cache_alloc(domain->cache, size, limit_pfn, may_flush,
			      alloc_for_cache);
}
EXPORT_SYMBOL_GPL(alloc_iova_fast);

void free_iova_fast(struct iova_domain *domain, unsigned long pfn,
		    unsigned long size)
{
	if (!ms_cache_put(domain->cache, pfn, size))
		free_iova(domain, pfn);
}
EXPORT_SYMBOL_GPL(free_iova_fast);
