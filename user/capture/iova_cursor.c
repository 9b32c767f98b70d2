// SPDX-License-Identifier: GPL-2.0-only
#include "base/base.h"
#include "capture/iova_cursor.h"

uint64_t highest_free_page(const struct contents *held, uint64_t first,
			   uint64_t last)
{
	while (last >= first) {
		const struct range *taken =
			contents_overlap(held, (struct range){ last, last, 0 });

		if (!taken)
			return last;
		if (taken->first <= first)
			break;
		last = taken->first - 1;
	}
	return 0;
}

/* The lowest page of the gap that ends at @top, but not below @first. */
static uint64_t bottom_of_gap(const struct contents *held, uint64_t first,
			      uint64_t top)
{
	const struct range *taken;

	while ((taken = contents_overlap(held,
					 (struct range){ first, top, 0 })))
		first = taken->last + 1;
	return first;
}

uint64_t top_of_widest_gap(const struct contents *held, uint64_t first,
			   uint64_t last)
{
	uint64_t top, best = 0, most_pages = 0;

	while ((top = highest_free_page(held, first, last))) {
		uint64_t bottom = bottom_of_gap(held, first, top);

		if (top - bottom + 1 >= most_pages) {
			most_pages = top - bottom + 1;
			best = top;
		}
		last = bottom - 1;
	}
	return best;
}
