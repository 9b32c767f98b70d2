/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_CALLS_H
#define KMOD_IOVA_CALLS_H

/*
 * An allocator's calls: the checks, the lock and the entries' memory. None sleeps.
 * The allocator's own ranges.h comes first, and defines these. All but the first
 * two are called with the lock held.
 *
 * ranges_init()	once the struct ms_space has been filled in
 * ranges_destroy()	frees every entry; it may sleep
 * ranges_take()	places an entry for a request and adds it; 0 or an errno
 * ranges_remove()	takes out the range at a page, and returns its entry. If it
 *			defers that, it keeps the entry and returns NULL
 * ranges_settle()	finishes what was put off; 0 or an errno
 * ranges_lookup()	the entry at a page, MS_UNAVAILABLE or NULL; and, if the
 *			ranges are settled, where that range or gap ends
 * ranges_insert()	adds an entry whose pages are free; 0 or an errno
 */

#include <linux/log2.h>
#include <linux/minmax.h>

#include "kmod/iova/entries.h"

static inline void ms_ranges_init(struct ms_ranges *ranges,
				  unsigned long start_pfn)
{
	memset(ranges, 0, sizeof(*ranges));
	spin_lock_init(&ranges->space.lock);
	/* Page 0 is never handed out, as it stands for failure. */
	ranges->space.start_pfn = max(start_pfn, 1UL);
	ranges_init(ranges);
}

/*
 * A range that ends at or below @limit_pfn, aligned if asked to the power of two
 * at or above its size. NULL if nothing fits or there is no memory.
 */
static __always_inline struct ms_entry *ms_alloc_range(struct ms_ranges *ranges,
						       unsigned long size,
						       unsigned long limit_pfn,
						       bool size_aligned)
{
	struct ms_request request = { size, limit_pfn, 1 };
	struct ms_entry *entry;
	unsigned long flags;
	int error;

	if (unlikely(size - 1 > LONG_MAX))
		return NULL;
	if (size_aligned)
		request.align = roundup_pow_of_two(size);
	entry = entry_alloc();
	if (unlikely(!entry))
		return NULL;

	spin_lock_irqsave(&ranges->space.lock, flags);
	error = ranges_take(ranges, &request, entry);
	if (likely(!error))
		ms_count_taken(&ranges->space, size);
	spin_unlock_irqrestore(&ranges->space.lock, flags);

	if (likely(!error))
		return entry;
	entry_free(entry);
	return NULL;
}

/* Frees the range that holds @pfn, if any. Returns whether that was deferred. */
static __always_inline bool ms_free_range(struct ms_ranges *ranges,
					  unsigned long pfn)
{
	struct ms_entry *entry;
	bool deferred = false;
	unsigned long flags;

	spin_lock_irqsave(&ranges->space.lock, flags);
	entry = ranges_remove(ranges, pfn, &deferred);
	spin_unlock_irqrestore(&ranges->space.lock, flags);
	if (entry)
		entry_free(entry);
	return deferred;
}

/* For a magazine of the cache. One hold, so that it queues once for a contended lock. */
static inline void ms_free_ranges(struct ms_ranges *ranges,
				  const unsigned long *pfns,
				  unsigned long count)
{
	unsigned long flags;

	spin_lock_irqsave(&ranges->space.lock, flags);
	while (count--) {
		bool deferred;
		struct ms_entry *entry =
			ranges_remove(ranges, pfns[count], &deferred);

		if (entry)
			entry_free(entry);
	}
	spin_unlock_irqrestore(&ranges->space.lock, flags);
}

static inline struct ms_entry *ms_find_range(struct ms_ranges *ranges,
					     unsigned long pfn)
{
	unsigned long flags, last;
	struct ms_entry *entry;

	spin_lock_irqsave(&ranges->space.lock, flags);
	entry = ranges_lookup(ranges, pfn, &last);
	spin_unlock_irqrestore(&ranges->space.lock, flags);
	return entry == MS_UNAVAILABLE ? NULL : entry;
}

static inline int reserve_gap(struct ms_ranges *ranges, unsigned long pfn_lo,
			      unsigned long pfn_hi)
{
	struct ms_entry *entry = entry_alloc();

	if (!entry)
		return -ENOMEM;
	entry->pfn_lo = pfn_lo;
	entry->pfn_hi = pfn_hi;
	if (ranges_insert(ranges, entry)) {
		entry_free(entry);
		return -ENOMEM;
	}
	ms_count_taken(&ranges->space, entry_pages(entry));
	return 0;
}

/*
 * Takes the free parts of a range, and returns whether it took them all. After a
 * failure some may be taken, and it can be called again.
 */
static inline bool ms_reserve_range(struct ms_ranges *ranges,
				    unsigned long pfn_lo, unsigned long pfn_hi)
{
	unsigned long flags, last;
	int error;

	if (pfn_lo > pfn_hi)
		return false;
	spin_lock_irqsave(&ranges->space.lock, flags);
	for (error = ranges_settle(ranges); !error; pfn_lo = last + 1) {
		if (!ranges_lookup(ranges, pfn_lo, &last))
			error = reserve_gap(ranges, pfn_lo, min(last, pfn_hi));
		if (last >= pfn_hi)
			break;
	}
	spin_unlock_irqrestore(&ranges->space.lock, flags);
	return !error;
}

#endif
