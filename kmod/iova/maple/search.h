/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_MAPLE_SEARCH_H
#define KMOD_IOVA_MAPLE_SEARCH_H

/* Finds a place in the tree, and remembers what saves the next search some work. */

#include <linux/overflow.h>

#include "kmod/iova/maple/scan.h"
#include "kmod/iova/maple/types.h"

#include "kmod/iova/entries.h"

/*
 * After this many gaps that are large enough but misaligned, look for one that
 * is so large that it fits at any alignment.
 */
#define MAX_MISALIGNED 8

/* A request that now fits somewhere new must overlap the range, so it ends near it. */
static void note_free(struct ms_ranges *ranges, unsigned long pfn_lo,
		      unsigned long pfn_hi)
{
	if (pfn_lo <= ranges->last_failed.limit_pfn)
		ranges->last_failed.limit_pfn = 0;
	ranges->ceiling =
		max(ranges->ceiling,
		    (unsigned long)size_add(pfn_hi, ranges->last.size - 1));
}

static bool is_known_to_fail(const struct ms_ranges *ranges,
			     const struct ms_request *request)
{
	return request->limit_pfn <= ranges->last_failed.limit_pfn &&
	       request->size >= ranges->last_failed.size &&
	       request->align >= ranges->last_failed.align;
}

/* The last page of the highest gap of @size at or below @top; 0 if there is none. */
static unsigned long find_gap(struct ms_ranges *ranges, unsigned long top,
			      unsigned long size)
{
	MA_STATE(mas, &ranges->tree, 0, 0);

	return mas_empty_area_rev(&mas, ranges->space.start_pfn, top, size) ?
		       0 :
		       mas.last;
}

static unsigned long bottom_of_gap(struct ms_ranges *ranges, unsigned long pfn)
{
	MA_STATE(mas, &ranges->tree, pfn, pfn);

	mas_walk(&mas);
	return max(mas.index, ranges->space.start_pfn);
}

/*
 * The top of a gap in which @request fits; 0 if there is none. The tree finds gaps by
 * size alone. Asking for size + align - 1 would pass over every hole that fits
 * exactly, so ask for the size and check each gap in turn.
 */
static unsigned long find_aligned_gap(struct ms_ranges *ranges,
				      const struct ms_request *request,
				      unsigned long top)
{
	for (unsigned int tries = 0; tries < MAX_MISALIGNED; tries++) {
		unsigned long bottom;

		top = find_gap(ranges, top, request->size);
		if (!top)
			return 0;
		ranges->ceiling = top;
		if (ms_start_below(request, top) + request->size - 1 == top)
			return top;
		bottom = bottom_of_gap(ranges, top);
		if (ms_fits(request, bottom, top))
			return top;
		top = bottom - 1;
	}
	return find_gap(ranges, top, request->size + request->align - 1) ?:
		       maple_iova_scan(&ranges->tree, *request,
				       ranges->space.start_pfn, top);
}

static int tree_search(struct ms_ranges *ranges,
		       const struct ms_request *request, struct ms_entry *entry)
{
	unsigned long top = request->limit_pfn;

	/* A repeated request resumes where the last one ended, which saves a descent. */
	if (request->size == ranges->last.size &&
	    request->align == ranges->last.align &&
	    request->limit_pfn == ranges->last.limit_pfn)
		top = min(top, ranges->ceiling);
	ranges->last = *request;
	ranges->ceiling = top;
	top = find_aligned_gap(ranges, request, top);
	if (!top)
		return -ENOSPC;
	entry_place(entry, request, top);
	return 0;
}

#endif
