/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_MAPLE_H
#define KMOD_IOVA_MAPLE_H

/*
 * An IOVA allocator on the maple tree. It does the job of the tree layer of
 * drivers/iommu/iova.c; docs/iova.md has the design and the contract.
 *
 * All but init and destroy may be called in any context, and never sleep.
 */

#include <linux/spinlock.h>
#include <linux/xarray.h>

#include "kmod/engine/this_engine.h"
#include "kmod/iova/cache.h"

#define maple_alloc_iova MS_OWN(maple_alloc_iova)
#define maple_alloc_iova_fast MS_OWN(maple_alloc_iova_fast)
#define maple_free_iova MS_OWN(maple_free_iova)

struct maple_iova {
	unsigned long pfn_lo;
	union {
		unsigned long pfn_hi;
		/* Once freed, while its range waits to be erased. */
		struct maple_iova *next_deferred;
	};
};

/* What the tree holds for a range that has been freed but could not be erased. */
#define MAPLE_IOVA_DEFERRED xa_mk_value(0)

/* Up to this many ranges need no tree. */
#define MAPLE_IOVA_ARRAY_SIZE 8

struct maple_iova_domain {
	spinlock_t lock;
	unsigned long start_pfn;
	unsigned long nr_live;

	/* While the tree is empty, this has every live range, the highest first. */
	struct maple_iova *array[MAPLE_IOVA_ARRAY_SIZE];
	struct maple_tree tree;
	struct maple_iova *deferred;

	/* A 32-bit request that found no fit, since the last free below its limit. */
	struct maple_iova_request {
		unsigned long size, limit_pfn, align;
	} last_failed;

	/* The last request that the tree served. No fit for it ends above @ceiling. */
	struct maple_iova_request last;
	unsigned long ceiling;

	struct ms_cache cache;
};

extern const struct ms_job_type maple_iova_contract_tests[];

int maple_iova_init(void);
void maple_iova_exit(void);

int maple_iova_domain_init(struct maple_iova_domain *domain,
			   unsigned long start_pfn);
void maple_iova_domain_destroy(struct maple_iova_domain *domain);

/*
 * A range that ends at or below @limit_pfn, aligned if asked to the power of two
 * at or above its size. NULL if nothing fits or there is no memory.
 */
struct maple_iova *maple_alloc_iova(struct maple_iova_domain *domain,
				    unsigned long size, unsigned long limit_pfn,
				    bool size_aligned);

/* Frees the range that holds @pfn, if any. Returns whether its erase was deferred. */
bool maple_free_iova(struct maple_iova_domain *domain, unsigned long pfn);

struct maple_iova *maple_find_iova(struct maple_iova_domain *domain,
				   unsigned long pfn);

/*
 * Takes whatever is free from @pfn_lo to @pfn_hi, leaving ranges that overlap it
 * as they are. After -ENOMEM a part may be taken, and it can be called again.
 */
int maple_reserve_iova(struct maple_iova_domain *domain, unsigned long pfn_lo,
		       unsigned long pfn_hi);

/* Through the per-CPU cache. With @may_flush, it empties that before it returns 0. */
unsigned long maple_alloc_iova_fast(struct maple_iova_domain *domain,
				    unsigned long size, unsigned long limit_pfn,
				    bool may_flush);
void maple_free_iova_fast(struct maple_iova_domain *domain, unsigned long pfn,
			  unsigned long size);

/* The allocator's one way of writing to its tree. A failure changes nothing. */
static inline int maple_iova_store(struct ma_state *mas, void *entry)
{
	/* mas_store_gfp() warns when it fails under an external lock. */
	int error = mas_preallocate(mas, entry, GFP_ATOMIC | __GFP_NOWARN);

	if (likely(!error))
		mas_store_prealloc(mas, entry);
	return error;
}

static inline void maple_iova_tree_init(struct maple_tree *tree,
					spinlock_t *lock)
{
	/* The tree's own lock does not disable interrupts. */
	mt_init_flags(tree, MT_FLAGS_ALLOC_RANGE | MT_FLAGS_LOCK_EXTERN);
	mt_set_external_lock(tree, lock);
}

#endif
