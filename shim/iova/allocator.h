/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SHIM_IOVA_ALLOCATOR_H
#define SHIM_IOVA_ALLOCATOR_H

/*
 * The functions of an iova.h, as the table that kmod/iova_player.h calls. The file that
 * includes this has them, and watched_alloc_iova().
 */

#include "kmod/allocator.h"

struct ms_domain {
	struct iova_domain iovad;
};

static struct ms_domain *create_domain(unsigned long granule,
				       unsigned long start_pfn)
{
	struct ms_domain *domain = calloc(1, sizeof(*domain));

	if (!domain)
		return NULL;
	init_iova_domain(&domain->iovad, granule, start_pfn);
	return iova_domain_init_rcaches(&domain->iovad) ? NULL : domain;
}

static void destroy_domain(struct ms_domain *domain)
{
	put_iova_domain(&domain->iovad);
	free(domain);
}

static unsigned long alloc_range(struct ms_domain *domain, unsigned long pages,
				 unsigned long limit, bool aligned)
{
	struct iova *range =
		watched_alloc_iova(&domain->iovad, pages, limit, aligned);

	return range ? range->pfn_lo : 0;
}

static bool free_range(struct ms_domain *domain, unsigned long pfn)
{
	free_iova(&domain->iovad, pfn);
	return false;
}

static unsigned long alloc_through_cache(struct ms_domain *domain,
					 unsigned long pages,
					 unsigned long limit, bool flush)
{
	return alloc_iova_fast(&domain->iovad, pages, limit, flush);
}

static void free_through_cache(struct ms_domain *domain, unsigned long pfn,
			       unsigned long pages)
{
	free_iova_fast(&domain->iovad, pfn, pages);
}

static bool reserve_range(struct ms_domain *domain, unsigned long first,
			  unsigned long last)
{
	return reserve_iova(&domain->iovad, first, last);
}

static const struct ms_iova_allocator the_allocator = {
	.create_with = create_domain,
	.destroy = destroy_domain,
	.alloc = alloc_range,
	.free = free_range,
	.alloc_fast = alloc_through_cache,
	.free_fast = free_through_cache,
	.reserve = reserve_range,
};

#endif
