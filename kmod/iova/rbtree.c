// SPDX-License-Identifier: GPL-2.0-only
/* The engine's drivers/iommu/iova.c, for workloads that know none of its types. */

#include "kmod/iova/rbtree_hooks.h"
#include "kmod/iova/rows.h"

/* A kernel from "maplescope build --iova" has set this in its iova.h. */
#ifndef MS_ALLOCATOR_BEHIND_IOVA_H
#define MS_ALLOCATOR_BEHIND_IOVA_H MS_RBTREE
#define IOVA_H_IS_STOCK
#endif

const enum ms_allocator ms_allocator_behind_iova_h = MS_ALLOCATOR_BEHIND_IOVA_H;

struct ms_domain {
	struct iova_domain iovad;
};

/* A capture may be of a machine with larger pages, which init_iova_domain() would refuse. */
static void enlarge_granule(struct iova_domain *iovad, unsigned long granule)
{
	iovad->granule = granule;
#ifdef IOVA_H_IS_STOCK
	/* Our allocators' domains have no other field that follows the granule. */
	iovad->dma_32bit_pfn = SZ_4G / granule;
	iovad->max32_alloc_size = iovad->dma_32bit_pfn;
#endif
}

static struct ms_domain *rbtree_create_with(unsigned long granule,
					    unsigned long start_pfn)
{
	struct ms_domain *domain = kzalloc(sizeof(*domain), GFP_KERNEL);

	if (!domain)
		return NULL;
	init_iova_domain(&domain->iovad, min(granule, PAGE_SIZE), start_pfn);
	if (granule > PAGE_SIZE)
		enlarge_granule(&domain->iovad, granule);
	if (iova_domain_init_rcaches(&domain->iovad)) {
		kfree(domain);
		return NULL;
	}
	return domain;
}

static struct ms_domain *rbtree_create(void)
{
	return rbtree_create_with(SZ_4K, 1);
}

static void rbtree_destroy(struct ms_domain *domain)
{
	put_iova_domain(&domain->iovad);
	kfree(domain);
}

static unsigned long rbtree_alloc(struct ms_domain *domain, unsigned long pages,
				  unsigned long limit, bool aligned)
{
	struct iova *entry =
		hooked_alloc_iova(&domain->iovad, pages, limit, aligned);

	return entry ? entry->pfn_lo : 0;
}

static bool rbtree_free(struct ms_domain *domain, unsigned long pfn)
{
	return hooked_free_iova(&domain->iovad, pfn);
}

static unsigned long rbtree_alloc_fast(struct ms_domain *domain,
				       unsigned long pages, unsigned long limit,
				       bool flush)
{
	return hooked_alloc_iova_fast(&domain->iovad, pages, limit, flush);
}

static void rbtree_free_fast(struct ms_domain *domain, unsigned long pfn,
			     unsigned long pages)
{
	free_iova_fast(&domain->iovad, pfn, pages);
}

static bool rbtree_find(struct ms_domain *domain, unsigned long pfn,
			struct ms_range *range)
{
	struct iova *entry = find_iova(&domain->iovad, pfn);

	if (entry)
		*range = (struct ms_range){ entry->pfn_lo, entry->pfn_hi };
	return entry;
}

static bool rbtree_reserve(struct ms_domain *domain, unsigned long first,
			   unsigned long last)
{
	return reserve_iova(&domain->iovad, first, last);
}

static spinlock_t *rbtree_lock(struct ms_domain *domain)
{
	/* Whichever allocator it is, its domain starts with its lock. */
	return (spinlock_t *)&domain->iovad;
}

const struct ms_iova_allocator ms_rbtree_allocator = {
	.name = "rbtree",
	.inexact = true,
	.init = iova_cache_get,
	.exit = iova_cache_put,
	.create = rbtree_create,
	.create_with = rbtree_create_with,
	.destroy = rbtree_destroy,
	.alloc = rbtree_alloc,
	.free = rbtree_free,
	.alloc_fast = rbtree_alloc_fast,
	.free_fast = rbtree_free_fast,
	.find = rbtree_find,
	.reserve = rbtree_reserve,
	.lock = rbtree_lock,
};
