// SPDX-License-Identifier: GPL-2.0-only
/*
 * An IOVA allocator on the maple tree. It does the job of the tree layer of
 * drivers/iommu/iova.c; docs/iova.md has the design and the contract.
 */

#include <linux/bug.h>
#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/overflow.h>
#include <linux/sched.h>

#include "kmod/engine/hooks.h"
#include "kmod/iova/cache.h"
#include "kmod/iova/maple.h"
#include "kmod/iova/rows.h"
/* Last, so that it times the domain's lock and not the cache's. */
#include "kmod/lock_time.h"

#define PFN_32BIT ((1UL << (32 - PAGE_SHIFT)) - 1)

/*
 * After this many gaps that are large enough but misaligned, look for one that
 * is so large that it fits at any alignment.
 */
#define MAX_MISALIGNED 8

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

static_assert(sizeof(struct maple_iova) == 2 * sizeof(long));

/* Up to this many ranges need no tree. */
#define MAPLE_IOVA_ARRAY_SIZE 8

struct ms_domain {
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

static struct kmem_cache *entry_cache;

static struct maple_iova *entry_alloc(void)
{
	return kmem_cache_alloc(entry_cache, GFP_ATOMIC | __GFP_NOWARN);
}

static void entry_free(struct maple_iova *entry)
{
	kmem_cache_free(entry_cache, entry);
}

static bool uses_tree(const struct ms_domain *domain)
{
	return !mtree_empty(&domain->tree);
}

/* Where the request would start if it ended as near to @top as it may. */
static unsigned long start_below(const struct maple_iova_request *request,
				 unsigned long top)
{
	return (top - request->size + 1) & -request->align;
}

static bool fits(const struct maple_iova_request *request, unsigned long bottom,
		 unsigned long top)
{
	return top >= bottom && top - bottom >= request->size - 1 &&
	       start_below(request, top) >= bottom;
}

static void place(struct maple_iova *entry,
		  const struct maple_iova_request *request, unsigned long top)
{
	entry->pfn_lo = start_below(request, top);
	entry->pfn_hi = entry->pfn_lo + request->size - 1;
}

/*
 * Updates what the domain remembers of earlier searches. A request that now fits
 * somewhere new must overlap the freed range, so it ends at most its size above.
 */
static void note_free(struct ms_domain *domain, unsigned long pfn_lo,
		      unsigned long pfn_hi)
{
	if (pfn_lo <= domain->last_failed.limit_pfn)
		domain->last_failed.limit_pfn = 0;
	domain->ceiling =
		max(domain->ceiling,
		    (unsigned long)size_add(pfn_hi, domain->last.size - 1));
}

static bool is_known_to_fail(const struct ms_domain *domain,
			     const struct maple_iova_request *request)
{
	return request->limit_pfn <= domain->last_failed.limit_pfn &&
	       request->size >= domain->last_failed.size &&
	       request->align >= domain->last_failed.align;
}

/* The first range in the array that starts at or below @pfn, or nr_live. */
static unsigned int array_position(const struct ms_domain *domain,
				   unsigned long pfn)
{
	unsigned int i = 0;

	while (i < domain->nr_live && domain->array[i]->pfn_lo > pfn)
		i++;
	return i;
}

static int array_search(const struct ms_domain *domain,
			const struct maple_iova_request *request,
			struct maple_iova *entry)
{
	unsigned long top = request->limit_pfn;

	for (unsigned int i = 0; i < domain->nr_live; i++) {
		const struct maple_iova *taken = domain->array[i];

		if (taken->pfn_hi < top &&
		    fits(request, taken->pfn_hi + 1, top))
			break;
		if (!taken->pfn_lo)
			return -ENOSPC;
		top = min(top, taken->pfn_lo - 1);
	}
	if (!fits(request, domain->start_pfn, top))
		return -ENOSPC;
	place(entry, request, top);
	return 0;
}

static int tree_insert(struct ms_domain *domain, struct maple_iova *entry)
{
	MA_STATE(mas, &domain->tree, entry->pfn_lo, entry->pfn_hi);

	return maple_iova_store(&mas, entry);
}

static noinline int move_to_tree(struct ms_domain *domain)
{
	for (unsigned int i = 0; i < domain->nr_live; i++) {
		if (tree_insert(domain, domain->array[i])) {
			__mt_destroy(&domain->tree);
			return -ENOMEM;
		}
	}
	return 0;
}

static void forget_deferred(struct ms_domain *domain, struct maple_iova **link)
{
	struct maple_iova *entry = *link;

	*link = entry->next_deferred;
	note_free(domain, entry->pfn_lo, ULONG_MAX);
	entry_free(entry);
}

/* This needs no memory, and disposes of the deferred ranges with the tree. */
static noinline void move_to_array(struct ms_domain *domain)
{
	MA_STATE(mas, &domain->tree, 0, 0);
	unsigned int i = domain->nr_live;
	void *entry;

	mas_for_each(&mas, entry, ULONG_MAX)
		if (entry != MAPLE_IOVA_DEFERRED && !WARN_ON_ONCE(!i))
			domain->array[--i] = entry;
	__mt_destroy(&domain->tree);
	while (domain->deferred)
		forget_deferred(domain, &domain->deferred);
}

/* @entry's range is free. */
static __always_inline int insert(struct ms_domain *domain,
				  struct maple_iova *entry)
{
	unsigned int i = domain->nr_live;

	if (uses_tree(domain))
		return tree_insert(domain, entry);
	if (unlikely(i == MAPLE_IOVA_ARRAY_SIZE))
		return move_to_tree(domain) ?: tree_insert(domain, entry);
	for (; i && domain->array[i - 1]->pfn_lo < entry->pfn_lo; i--)
		domain->array[i] = domain->array[i - 1];
	domain->array[i] = entry;
	return 0;
}

static bool erase_deferred(struct ms_domain *domain, struct maple_iova **link)
{
	MA_STATE(mas, &domain->tree, (*link)->pfn_lo, (*link)->pfn_lo);

	if (!WARN_ON_ONCE(mas_walk(&mas) != MAPLE_IOVA_DEFERRED) &&
	    maple_iova_store(&mas, NULL))
		return false;
	forget_deferred(domain, link);
	return true;
}

/* Returns whether none is left. */
static bool erase_all_deferred(struct ms_domain *domain)
{
	struct maple_iova **link = &domain->deferred;

	/* One erase may need nodes where the next needs none. */
	while (*link)
		if (!erase_deferred(domain, link))
			link = &(*link)->next_deferred;
	return !domain->deferred;
}

/* Leaves @mas in the highest gap of @size at or below @top, with its last page. */
static bool find_gap(struct ms_domain *domain, struct ma_state *mas,
		     unsigned long top, unsigned long size)
{
	mas_reset(mas);
	return !mas_empty_area_rev(mas, domain->start_pfn, top, size);
}

/*
 * The tree finds gaps by size alone. Asking for size + align - 1 would pass over
 * every hole that fits exactly, so ask for the size and check each gap in turn.
 */
static int tree_search(struct ms_domain *domain,
		       const struct maple_iova_request *request,
		       struct ma_state *mas, struct maple_iova *entry)
{
	unsigned long top = request->limit_pfn;

	/* A repeated request resumes where the last one ended, which saves a descent. */
	if (request->size == domain->last.size &&
	    request->align == domain->last.align &&
	    request->limit_pfn == domain->last.limit_pfn)
		top = min(top, domain->ceiling);
	domain->last = *request;
	domain->ceiling = top;
	for (unsigned int misaligned = 1;
	     find_gap(domain, mas, top, request->size); misaligned++) {
		top = mas->last;
		domain->ceiling = top;
		place(entry, request, top);
		if (entry->pfn_hi == top)
			return 0;
		mas_set(mas, top);
		mas_walk(mas);
		if (entry->pfn_lo >= max(mas->index, domain->start_pfn))
			return 0;
		if (mas->index <= domain->start_pfn)
			break;
		top = mas->index - 1;
		if (misaligned == MAX_MISALIGNED &&
		    find_gap(domain, mas, top,
			     request->size + request->align - 1)) {
			place(entry, request, mas->last);
			return 0;
		}
	}
	return -ENOSPC;
}

static int tree_alloc(struct ms_domain *domain,
		      const struct maple_iova_request *request,
		      struct maple_iova *entry)
{
	MA_STATE(mas, &domain->tree, 0, 0);
	int error = tree_search(domain, request, &mas, entry);

	if (error)
		return error;
	/* It is still in the gap's leaf, which saves a walk. */
	mas.index = entry->pfn_lo;
	mas.last = entry->pfn_hi;
	return maple_iova_store(&mas, entry);
}

static __always_inline int try_alloc(struct ms_domain *domain,
				     const struct maple_iova_request *request,
				     struct maple_iova *entry)
{
	if (uses_tree(domain))
		return tree_alloc(domain, request, entry);
	return array_search(domain, request, entry) ?: insert(domain, entry);
}

/* Tries again with the deferred ranges erased, and remembers a 32-bit failure. */
static noinline int
alloc_after_failure(struct ms_domain *domain,
		    const struct maple_iova_request *request,
		    struct maple_iova *entry)
{
	int error = -ENOSPC;

	if (domain->deferred) {
		erase_all_deferred(domain);
		error = try_alloc(domain, request, entry);
	}
	if (error == -ENOSPC && !domain->deferred &&
	    request->limit_pfn <= PFN_32BIT)
		domain->last_failed = *request;
	return error;
}

/*
 * A range that ends at or below @limit_pfn, aligned if asked to the power of two
 * at or above its size. NULL if nothing fits or there is no memory.
 */
static MS_PROBED struct maple_iova *maple_alloc_iova(struct ms_domain *domain,
						     unsigned long size,
						     unsigned long limit_pfn,
						     bool size_aligned)
{
	struct maple_iova_request request = { size, limit_pfn, 1 };
	struct maple_iova *entry;
	unsigned long flags;
	int error = -ERANGE;

	if (unlikely(size - 1 > LONG_MAX))
		return NULL;
	if (size_aligned)
		request.align = roundup_pow_of_two(size);
	entry = entry_alloc();
	if (unlikely(!entry))
		return NULL;

	spin_lock_irqsave(&domain->lock, flags);
	/* If every free comes in an interrupt, no later free will do this. */
	if (MAPLE_IOVA_NO_NODES_IN_INTERRUPTS && unlikely(domain->deferred))
		erase_deferred(domain, &domain->deferred);
	if (likely(!is_known_to_fail(domain, &request)))
		error = try_alloc(domain, &request, entry);
	if (unlikely(error == -ENOSPC))
		error = alloc_after_failure(domain, &request, entry);
	if (likely(!error))
		domain->nr_live++;
	spin_unlock_irqrestore(&domain->lock, flags);

	if (likely(!error))
		return entry;
	entry_free(entry);
	return NULL;
}

MS_HOOKED_ALLOC(struct maple_iova *, maple_alloc_iova, struct ms_domain,
		MS_IOVA_WHAT(MS_MAPLE, MS_CALL_ALLOC), maple_alloc_iova)

static unsigned long maple_alloc_pfn(struct ms_domain *domain,
				     unsigned long size,
				     unsigned long limit_pfn, bool size_aligned)
{
	struct maple_iova *entry =
		hooked_maple_alloc_iova(domain, size, limit_pfn, size_aligned);

	return entry ? entry->pfn_lo : 0;
}

/* Returns the entry, which the caller frees, unless its erase was deferred. */
static struct maple_iova *tree_remove(struct ms_domain *domain,
				      unsigned long pfn, bool *deferred)
{
	MA_STATE(mas, &domain->tree, pfn, pfn);
	struct maple_iova *entry = mas_walk(&mas);

	if (!entry || entry == MAPLE_IOVA_DEFERRED)
		return NULL;
	note_free(domain, entry->pfn_lo, entry->pfn_hi);
	domain->nr_live--;
	*deferred = maple_iova_store(&mas, NULL);
	if (unlikely(*deferred)) {
		/* The failed erase may have widened the range to the gaps beside it. */
		mas_set_range(&mas, entry->pfn_lo, entry->pfn_hi);
		/* Overwriting an entry's own range never allocates: see the contract. */
		WARN_ON_ONCE(maple_iova_store(&mas, MAPLE_IOVA_DEFERRED));
		entry->next_deferred = domain->deferred;
		domain->deferred = entry;
		entry = NULL;
	} else if (unlikely(domain->deferred)) {
		erase_deferred(domain, &domain->deferred);
	}
	/* Well below the array's size, so that a domain does not move to and fro. */
	if (domain->nr_live <= MAPLE_IOVA_ARRAY_SIZE / 2)
		move_to_array(domain);
	return entry;
}

static struct maple_iova *array_remove(struct ms_domain *domain,
				       unsigned long pfn)
{
	unsigned int i = array_position(domain, pfn);
	struct maple_iova *entry;

	if (i == domain->nr_live || domain->array[i]->pfn_hi < pfn)
		return NULL;
	entry = domain->array[i];
	for (domain->nr_live--; i < domain->nr_live; i++)
		domain->array[i] = READ_ONCE(domain->array[i + 1]);
	note_free(domain, entry->pfn_lo, entry->pfn_hi);
	return entry;
}

static MS_PROBED bool maple_free_iova(struct ms_domain *domain,
				      unsigned long pfn)
{
	struct maple_iova *entry;
	bool deferred = false;
	unsigned long flags;

	spin_lock_irqsave(&domain->lock, flags);
	entry = uses_tree(domain) ? tree_remove(domain, pfn, &deferred) :
				    array_remove(domain, pfn);
	spin_unlock_irqrestore(&domain->lock, flags);
	if (entry)
		entry_free(entry);
	return deferred;
}

MS_HOOKED_FREE(maple_free_iova, struct ms_domain, MS_MAPLE, maple_free_iova)

static void free_cached(void *domain, unsigned long pfn)
{
	hooked_maple_free_iova(domain, pfn);
}

static MS_PROBED unsigned long maple_alloc_iova_fast(struct ms_domain *domain,
						     unsigned long size,
						     unsigned long limit_pfn,
						     bool may_flush)
{
	unsigned long pfn = ms_cache_get(&domain->cache, &size, limit_pfn);
	struct maple_iova *entry;

	if (pfn)
		return pfn;
	entry = hooked_maple_alloc_iova(domain, size, limit_pfn, true);
	if (unlikely(!entry) && may_flush) {
		ms_cache_flush(&domain->cache, free_cached, domain);
		entry = hooked_maple_alloc_iova(domain, size, limit_pfn, true);
	}
	return entry ? entry->pfn_lo : 0;
}

MS_HOOKED_ALLOC(unsigned long, maple_alloc_iova_fast, struct ms_domain,
		MS_IOVA_WHAT(MS_MAPLE, MS_CALL_ALLOC_FAST),
		maple_alloc_iova_fast)

static void maple_free_iova_fast(struct ms_domain *domain, unsigned long pfn,
				 unsigned long size)
{
	if (!ms_cache_put(&domain->cache, pfn, size))
		hooked_maple_free_iova(domain, pfn);
}

/* What holds @pfn, or NULL, and where that range or gap ends. */
static void *lookup(struct ms_domain *domain, unsigned long pfn,
		    unsigned long *last)
{
	MA_STATE(mas, &domain->tree, pfn, pfn);
	unsigned int i;

	if (uses_tree(domain)) {
		void *entry = mas_walk(&mas);

		*last = mas.last;
		return entry;
	}
	i = array_position(domain, pfn);
	if (i < domain->nr_live && domain->array[i]->pfn_hi >= pfn) {
		*last = domain->array[i]->pfn_hi;
		return domain->array[i];
	}
	*last = i ? domain->array[i - 1]->pfn_lo - 1 : ULONG_MAX;
	return NULL;
}

static bool maple_find_iova(struct ms_domain *domain, unsigned long pfn,
			    struct ms_range *range)
{
	unsigned long flags, last;
	struct maple_iova *entry;

	spin_lock_irqsave(&domain->lock, flags);
	entry = lookup(domain, pfn, &last);
	spin_unlock_irqrestore(&domain->lock, flags);
	if (!entry || entry == MAPLE_IOVA_DEFERRED)
		return false;
	*range = (struct ms_range){ entry->pfn_lo, entry->pfn_hi };
	return true;
}

static int reserve_gap(struct ms_domain *domain, unsigned long pfn_lo,
		       unsigned long pfn_hi)
{
	struct maple_iova *entry = entry_alloc();

	if (!entry)
		return -ENOMEM;
	*entry = (struct maple_iova){ .pfn_lo = pfn_lo, .pfn_hi = pfn_hi };
	if (insert(domain, entry)) {
		entry_free(entry);
		return -ENOMEM;
	}
	domain->nr_live++;
	return 0;
}

/* After a failure a part may be taken, and it can be called again. */
static bool maple_reserve_iova(struct ms_domain *domain, unsigned long pfn_lo,
			       unsigned long pfn_hi)
{
	unsigned long flags, last;
	int error;

	if (pfn_lo > pfn_hi)
		return false;
	spin_lock_irqsave(&domain->lock, flags);
	/* A deferred range would look taken now, and come free later. */
	error = erase_all_deferred(domain) ? 0 : -ENOMEM;
	for (; !error; pfn_lo = last + 1) {
		if (!lookup(domain, pfn_lo, &last))
			error = reserve_gap(domain, pfn_lo, min(last, pfn_hi));
		if (last >= pfn_hi)
			break;
	}
	spin_unlock_irqrestore(&domain->lock, flags);
	return !error;
}

static spinlock_t *maple_domain_lock(struct ms_domain *domain)
{
	return &domain->lock;
}

static struct ms_domain *maple_domain_create(void)
{
	struct ms_domain *domain = kzalloc(sizeof(*domain), GFP_KERNEL);

	if (!domain || ms_cache_init(&domain->cache)) {
		kfree(domain);
		return NULL;
	}
	/* Page 0 is never handed out, as it stands for failure. */
	domain->start_pfn = 1;
	spin_lock_init(&domain->lock);
	maple_iova_tree_init(&domain->tree, &domain->lock);
	return domain;
}

static void maple_domain_destroy(struct ms_domain *domain)
{
	MA_STATE(mas, &domain->tree, 0, 0);
	void *entry;

	/* Nothing else uses it now, so the tree need not ask for the lock. */
	mt_on_stack(domain->tree);
	free_percpu(domain->cache.cpus);
	for (unsigned int i = 0; !uses_tree(domain) && i < domain->nr_live; i++)
		entry_free(domain->array[i]);
	mas_for_each(&mas, entry, ULONG_MAX) {
		if (entry != MAPLE_IOVA_DEFERRED)
			entry_free(entry);
		cond_resched();
	}
	while (domain->deferred)
		forget_deferred(domain, &domain->deferred);
	__mt_destroy(&domain->tree);
	kfree(domain);
}

static int maple_iova_init(void)
{
	entry_cache = kmem_cache_create(MS_ENGINE_NAME "_maple_iova",
					sizeof(struct maple_iova), 0,
					SLAB_NO_MERGE, NULL);
	return entry_cache ? 0 : -ENOMEM;
}

static void maple_iova_exit(void)
{
	kmem_cache_destroy(entry_cache);
}

const struct ms_iova_allocator ms_maple_allocator = {
	.name = "maple",
	.uses_maple_nodes = true,
	.may_refuse_in_interrupts = MAPLE_IOVA_NO_NODES_IN_INTERRUPTS,
	.tests = maple_iova_contract_tests,
	.init = maple_iova_init,
	.exit = maple_iova_exit,
	.create = maple_domain_create,
	.destroy = maple_domain_destroy,
	.alloc = maple_alloc_pfn,
	.free = hooked_maple_free_iova,
	.alloc_fast = hooked_maple_alloc_iova_fast,
	.free_fast = maple_free_iova_fast,
	.find = maple_find_iova,
	.reserve = maple_reserve_iova,
	.lock = maple_domain_lock,
};
