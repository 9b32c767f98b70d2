/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_MAPLE_RANGES_H
#define KMOD_IOVA_MAPLE_RANGES_H

/*
 * The maple allocator: the ranges are entries of a maple tree. calls.h says what the
 * ranges_*() functions do, and docs/iova.md has the design and the contract.
 */

#include <linux/bug.h>
#include <linux/sched.h>

#include "kmod/iova/maple/array.h"
#include "kmod/iova/maple/search.h"
#include "kmod/iova/maple/store.h"

/* No 32-bit request has a higher limit, as no IOMMU has pages under 4 KiB. */
#define PFN_32BIT ((1UL << 20) - 1)

static bool uses_tree(const struct ms_ranges *ranges)
{
	return !mtree_empty(&ranges->tree);
}

static int tree_insert(struct ms_ranges *ranges, struct ms_entry *entry)
{
	MA_STATE(mas, &ranges->tree, entry->pfn_lo, entry->pfn_hi);

	return maple_iova_store(&mas, entry);
}

static int store_the_unstored(struct ms_ranges *ranges)
{
	if (ranges->unstored && tree_insert(ranges, ranges->unstored))
		return -ENOMEM;
	ranges->unstored = NULL;
	return 0;
}

static bool is_in_unstored(const struct ms_ranges *ranges, unsigned long pfn)
{
	return ranges->unstored && pfn >= ranges->unstored->pfn_lo &&
	       pfn <= ranges->unstored->pfn_hi;
}

static noinline int move_to_tree(struct ms_ranges *ranges)
{
	for (unsigned int i = 0; i < ranges->space.nr_ranges; i++) {
		if (tree_insert(ranges, ranges->array[i])) {
			__mt_destroy(&ranges->tree);
			return -ENOMEM;
		}
	}
	return 0;
}

static void forget_deferred(struct ms_ranges *ranges, struct ms_entry **link)
{
	struct ms_entry *entry = *link;

	*link = entry->next_deferred;
	note_free(ranges, entry->pfn_lo, ULONG_MAX);
	entry_free(entry);
}

/* This needs no memory, and disposes of the deferred ranges with the tree. */
static noinline void move_to_array(struct ms_ranges *ranges)
{
	MA_STATE(mas, &ranges->tree, 0, 0);
	unsigned int count = 0;
	void *entry;

	if (ranges->unstored)
		array_insert(ranges, count++, ranges->unstored);
	ranges->unstored = NULL;
	mas_for_each(&mas, entry, ULONG_MAX)
		if (entry != MAPLE_IOVA_DEFERRED &&
		    !WARN_ON_ONCE(count == ranges->space.nr_ranges))
			array_insert(ranges, count++, entry);
	__mt_destroy(&ranges->tree);
	while (ranges->deferred)
		forget_deferred(ranges, &ranges->deferred);
}

static __always_inline int ranges_insert(struct ms_ranges *ranges,
					 struct ms_entry *entry)
{
	if (uses_tree(ranges))
		return tree_insert(ranges, entry);
	if (unlikely(ranges->space.nr_ranges == MAPLE_IOVA_ARRAY_SIZE))
		return move_to_tree(ranges) ?: tree_insert(ranges, entry);
	array_insert(ranges, ranges->space.nr_ranges, entry);
	return 0;
}

static bool erase_deferred(struct ms_ranges *ranges, struct ms_entry **link)
{
	MA_STATE(mas, &ranges->tree, (*link)->pfn_lo, (*link)->pfn_lo);

	if (!WARN_ON_ONCE(mas_walk(&mas) != MAPLE_IOVA_DEFERRED) &&
	    maple_iova_store(&mas, NULL))
		return false;
	forget_deferred(ranges, link);
	return true;
}

/* Returns whether none is left. */
static bool erase_all_deferred(struct ms_ranges *ranges)
{
	struct ms_entry **link = &ranges->deferred;

	/* One erase may need nodes where the next needs none. */
	while (*link)
		if (!erase_deferred(ranges, link))
			link = &(*link)->next_deferred;
	return !ranges->deferred;
}

/* A deferred range would look taken now, and come free later. */
static inline int ranges_settle(struct ms_ranges *ranges)
{
	return erase_all_deferred(ranges) ? store_the_unstored(ranges) :
					    -ENOMEM;
}

static __always_inline int try_to_take(struct ms_ranges *ranges,
				       const struct ms_request *request,
				       struct ms_entry *entry)
{
	int error;

	if (!uses_tree(ranges))
		return array_search(ranges, request, entry) ?:
			       ranges_insert(ranges, entry);
	error = store_the_unstored(ranges) ?:
					     tree_search(ranges, request, entry);
	if (likely(!error))
		ranges->unstored = entry;
	return error;
}

/* Tries again with the deferred ranges erased, and remembers a 32-bit failure. */
static noinline int take_after_failure(struct ms_ranges *ranges,
				       const struct ms_request *request,
				       struct ms_entry *entry)
{
	int error = -ENOSPC;

	if (ranges->deferred) {
		erase_all_deferred(ranges);
		error = try_to_take(ranges, request, entry);
	}
	if (error == -ENOSPC && !ranges->deferred &&
	    request->limit_pfn <= PFN_32BIT)
		ranges->last_failed = *request;
	return error;
}

static __always_inline int ranges_take(struct ms_ranges *ranges,
				       const struct ms_request *request,
				       struct ms_entry *entry)
{
	int error;

	/* If every free comes in an interrupt, no later free will do this. */
	if (MAPLE_IOVA_NO_NODES_IN_INTERRUPTS && unlikely(ranges->deferred))
		erase_deferred(ranges, &ranges->deferred);
	if (unlikely(is_known_to_fail(ranges, request)))
		return -ENOSPC;
	error = try_to_take(ranges, request, entry);
	if (unlikely(error == -ENOSPC))
		error = take_after_failure(ranges, request, entry);
	return error;
}

static void count_and_note_free(struct ms_ranges *ranges,
				const struct ms_entry *entry)
{
	ms_count_freed(&ranges->space, entry_pages(entry));
	note_free(ranges, entry->pfn_lo, entry->pfn_hi);
}

static struct ms_entry *tree_remove(struct ms_ranges *ranges, unsigned long pfn,
				    bool *deferred)
{
	MA_STATE(mas, &ranges->tree, pfn, pfn);
	struct ms_entry *entry = mas_walk(&mas);

	if (!entry || entry == MAPLE_IOVA_DEFERRED)
		return NULL;
	count_and_note_free(ranges, entry);
	*deferred = maple_iova_store(&mas, NULL);
	if (likely(!*deferred)) {
		if (unlikely(ranges->deferred))
			erase_deferred(ranges, &ranges->deferred);
		return entry;
	}
	/* The failed erase may have widened the range to the gaps beside it. */
	mas_set_range(&mas, entry->pfn_lo, entry->pfn_hi);
	/* Overwriting an entry's own range never allocates: see the contract. */
	WARN_ON_ONCE(maple_iova_store(&mas, MAPLE_IOVA_DEFERRED));
	entry->next_deferred = ranges->deferred;
	ranges->deferred = entry;
	return NULL;
}

static __always_inline struct ms_entry *
ranges_remove(struct ms_ranges *ranges, unsigned long pfn, bool *deferred)
{
	struct ms_entry *entry;

	if (!uses_tree(ranges)) {
		entry = array_remove(ranges, pfn);
		if (entry)
			count_and_note_free(ranges, entry);
		return entry;
	}
	if (is_in_unstored(ranges, pfn)) {
		entry = ranges->unstored;
		ranges->unstored = NULL;
		count_and_note_free(ranges, entry);
	} else {
		entry = tree_remove(ranges, pfn, deferred);
	}
	/* Well below the array's size, so that a domain does not move to and fro. */
	if (ranges->space.nr_ranges <= MAPLE_IOVA_ARRAY_SIZE / 2)
		move_to_array(ranges);
	return entry;
}

static inline struct ms_entry *
ranges_lookup(struct ms_ranges *ranges, unsigned long pfn, unsigned long *last)
{
	MA_STATE(mas, &ranges->tree, pfn, pfn);
	void *entry;

	if (!uses_tree(ranges))
		return array_lookup(ranges, pfn, last);
	entry = mas_walk(&mas);
	*last = mas.last;
	return is_in_unstored(ranges, pfn) ? ranges->unstored : entry;
}

static inline void ranges_init(struct ms_ranges *ranges)
{
	maple_iova_tree_init(&ranges->tree, &ranges->space.lock);
}

static inline void ranges_destroy(struct ms_ranges *ranges)
{
	MA_STATE(mas, &ranges->tree, 0, 0);
	void *entry;

	/* Nothing else uses it now, so the tree need not ask for the lock. */
	mt_on_stack(ranges->tree);
	for (unsigned int i = 0;
	     !uses_tree(ranges) && i < ranges->space.nr_ranges; i++)
		entry_free(ranges->array[i]);
	if (ranges->unstored)
		entry_free(ranges->unstored);
	mas_for_each(&mas, entry, ULONG_MAX) {
		if (entry != MAPLE_IOVA_DEFERRED)
			entry_free(entry);
		cond_resched();
	}
	while (ranges->deferred)
		forget_deferred(ranges, &ranges->deferred);
	__mt_destroy(&ranges->tree);
}

#endif
