/* SPDX-License-Identifier: GPL-2.0-only */

/*
 * These take the place of the two structures in a kernel's include/linux/iova.h.
 * scripts/lib/iova.sh says how, and what the word CHOSEN becomes.
 */

#include "kmod/iova/CHOSEN/types.h"

/* For maplescope.ko: an enum ms_allocator. */
#define MS_ALLOCATOR_BEHIND_IOVA_H MS_CHOSEN

/* What callers see of a struct ms_entry, which starts with the same two. */
struct iova {
	unsigned long pfn_lo, pfn_hi;
};

struct iova_domain {
	union {
		struct ms_ranges ranges;
		/* Where those start, by a name that probes can know. */
		struct ms_space space;
	};
	unsigned long granule, start_pfn;
	struct ms_cache *cache; /* NULL unless its owner has asked for one */
};
