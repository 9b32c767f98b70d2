/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_SPACE_H
#define KMOD_IOVA_SPACE_H

/* What our allocators have in common: the start of a domain, and a request. */

#include <linux/spinlock.h>

struct ms_space {
	/* First, as probes match a wait to a call by the domain's address. */
	spinlock_t lock;
	unsigned long start_pfn;
	/* What is taken, cached and reserved ranges included. */
	unsigned long nr_ranges, nr_pages;
};

/* For @size pages that start at a multiple of @align, and end at or below @limit_pfn. */
struct ms_request {
	unsigned long size, limit_pfn, align;
};

/* What a lookup finds at a page that is in no live range, and yet is not free. */
#define MS_UNAVAILABLE ((void *)1)

/* Where the request would start if it ended as near to @top as it may. */
static inline unsigned long ms_start_below(const struct ms_request *request,
					   unsigned long top)
{
	return (top - request->size + 1) & -request->align;
}

static inline bool ms_fits(const struct ms_request *request,
			   unsigned long bottom, unsigned long top)
{
	unsigned long start = ms_start_below(request, top);

	/* It is above @top if it has wrapped around, as no size is over 2^63. */
	return start >= bottom && start <= top;
}

static inline void ms_count_taken(struct ms_space *space, unsigned long pages)
{
	space->nr_ranges++;
	space->nr_pages += pages;
}

static inline void ms_count_freed(struct ms_space *space, unsigned long pages)
{
	space->nr_ranges--;
	space->nr_pages -= pages;
}

#endif
