/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_MAPLE_ARRAY_H
#define KMOD_IOVA_MAPLE_ARRAY_H

/* The sorted array that serves while a domain has too few ranges to need a tree. */

#include "kmod/iova/maple/types.h"

#include "kmod/iova/entries.h"

/* The first range that starts at or below @pfn, or nr_ranges. */
static unsigned int array_position(const struct ms_ranges *ranges,
				   unsigned long pfn)
{
	unsigned int i = 0;

	while (i < ranges->space.nr_ranges && ranges->array[i]->pfn_lo > pfn)
		i++;
	return i;
}

static int array_search(const struct ms_ranges *ranges,
			const struct ms_request *request,
			struct ms_entry *entry)
{
	unsigned long top = request->limit_pfn;
	unsigned long bottom = ranges->space.start_pfn;

	for (unsigned int i = 0; i < ranges->space.nr_ranges; i++) {
		const struct ms_entry *taken = ranges->array[i];

		if (taken->pfn_hi < top &&
		    ms_fits(request, taken->pfn_hi + 1, top))
			break;
		if (!taken->pfn_lo)
			return -ENOSPC;
		top = min(top, taken->pfn_lo - 1);
	}
	if (!ms_fits(request, bottom, top))
		return -ENOSPC;
	entry_place(entry, request, top);
	return 0;
}

/* The array holds @count ranges, and has room for another. */
static __always_inline void array_insert(struct ms_ranges *ranges,
					 unsigned int count,
					 struct ms_entry *entry)
{
	unsigned int i = count;

	for (; i && ranges->array[i - 1]->pfn_lo < entry->pfn_lo; i--)
		ranges->array[i] = ranges->array[i - 1];
	ranges->array[i] = entry;
}

static struct ms_entry *array_remove(struct ms_ranges *ranges,
				     unsigned long pfn)
{
	unsigned int i = array_position(ranges, pfn);
	struct ms_entry *entry;

	if (i == ranges->space.nr_ranges || ranges->array[i]->pfn_hi < pfn)
		return NULL;
	entry = ranges->array[i];
	for (i++; i < ranges->space.nr_ranges; i++)
		ranges->array[i - 1] = READ_ONCE(ranges->array[i]);
	return entry;
}

static struct ms_entry *array_lookup(const struct ms_ranges *ranges,
				     unsigned long pfn, unsigned long *last)
{
	unsigned int i = array_position(ranges, pfn);

	if (i < ranges->space.nr_ranges && ranges->array[i]->pfn_hi >= pfn) {
		*last = ranges->array[i]->pfn_hi;
		return ranges->array[i];
	}
	*last = i ? ranges->array[i - 1]->pfn_lo - 1 : ULONG_MAX;
	return NULL;
}

#endif
