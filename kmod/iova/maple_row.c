// SPDX-License-Identifier: GPL-2.0-only
/* The maple tree IOVA allocator, for workloads that know none of its types. */

#include <linux/slab.h>
#include <linux/spinlock.h>

#include "kmod/iova/maple.h"
#include "kmod/iova/rows.h"

static struct maple_iova_domain *maple_domain(struct ms_domain *domain)
{
	return (struct maple_iova_domain *)domain;
}

static struct ms_domain *ops_create(void)
{
	struct maple_iova_domain *domain = kmalloc(sizeof(*domain), GFP_KERNEL);

	if (domain && !maple_iova_domain_init(domain, 1))
		return (struct ms_domain *)domain;
	kfree(domain);
	return NULL;
}

static void ops_destroy(struct ms_domain *domain)
{
	maple_iova_domain_destroy(maple_domain(domain));
	kfree(domain);
}

static unsigned long ops_alloc(struct ms_domain *domain, unsigned long pages,
			       unsigned long limit, bool aligned)
{
	struct maple_iova *entry =
		maple_alloc_iova(maple_domain(domain), pages, limit, aligned);

	return entry ? entry->pfn_lo : 0;
}

static bool ops_free(struct ms_domain *domain, unsigned long pfn)
{
	return maple_free_iova(maple_domain(domain), pfn);
}

static unsigned long ops_alloc_fast(struct ms_domain *domain,
				    unsigned long pages, unsigned long limit,
				    bool flush)
{
	return maple_alloc_iova_fast(maple_domain(domain), pages, limit, flush);
}

static void ops_free_fast(struct ms_domain *domain, unsigned long pfn,
			  unsigned long pages)
{
	maple_free_iova_fast(maple_domain(domain), pfn, pages);
}

static bool ops_find(struct ms_domain *domain, unsigned long pfn,
		     struct ms_range *range)
{
	struct maple_iova *entry = maple_find_iova(maple_domain(domain), pfn);

	if (entry)
		*range = (struct ms_range){ entry->pfn_lo, entry->pfn_hi };
	return entry;
}

static bool ops_reserve(struct ms_domain *domain, unsigned long first,
			unsigned long last)
{
	return !maple_reserve_iova(maple_domain(domain), first, last);
}

static spinlock_t *ops_lock(struct ms_domain *domain)
{
	return &maple_domain(domain)->lock;
}

const struct ms_iova_allocator ms_maple_allocator = {
	.name = "maple",
	.uses_maple_nodes = true,
	.tests = maple_iova_contract_tests,
	.init = maple_iova_init,
	.exit = maple_iova_exit,
	.create = ops_create,
	.destroy = ops_destroy,
	.alloc = ops_alloc,
	.free = ops_free,
	.alloc_fast = ops_alloc_fast,
	.free_fast = ops_free_fast,
	.find = ops_find,
	.reserve = ops_reserve,
	.lock = ops_lock,
};
