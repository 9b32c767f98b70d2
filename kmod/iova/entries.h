/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_ENTRIES_H
#define KMOD_IOVA_ENTRIES_H

/* The memory of an allocator's entries, one for each range. Its types.h comes first. */

#include <linux/slab.h>

#include "kmod/iova/space.h"

/* The file that includes this creates it. */
static struct kmem_cache *entry_cache;

static inline struct ms_entry *entry_alloc(void)
{
	return kmem_cache_alloc(entry_cache, GFP_ATOMIC | __GFP_NOWARN);
}

static inline void entry_free(struct ms_entry *entry)
{
	kmem_cache_free(entry_cache, entry);
}

static inline unsigned long entry_pages(const struct ms_entry *entry)
{
	return entry->pfn_hi - entry->pfn_lo + 1;
}

/* Gives it the highest place for @request that ends at or below @top. */
static inline void entry_place(struct ms_entry *entry,
			       const struct ms_request *request,
			       unsigned long top)
{
	entry->pfn_lo = ms_start_below(request, top);
	entry->pfn_hi = entry->pfn_lo + request->size - 1;
}

#endif
