/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_AUGMENTED_TYPES_H
#define KMOD_IOVA_AUGMENTED_TYPES_H

#include <linux/rbtree_types.h>

#include "kmod/iova/space.h"

/* The names that the shared code uses. "record" finds the second in a kernel's BTF. */
#define ms_entry augmented_entry
#define ms_ranges augmented_ranges

enum augmented_kind {
	AUGMENTED_UNALIGNED,
	AUGMENTED_ALIGNED,
};

/*
 * The largest request of each kind that fits in a gap, or in any gap of a subtree.
 * Every smaller one fits too. U32_MAX stands for that many pages or more.
 */
union augmented_room {
	u32 pages[2];
	u64 both;
};

/* A range, and the gap above it. On a 64-bit machine this is 64 bytes. */
struct augmented_entry {
	unsigned long pfn_lo, pfn_hi;
	unsigned long gap_hi; /* pfn_hi, if there is no gap */
	struct rb_node node;
	union augmented_room own, subtree;
};

struct augmented_ranges {
	struct ms_space space;
	struct rb_root root;
	/*
	 * Its gap crosses nearly every request's limit. That would mislead each search,
	 * so it counts as no room, and is looked at on its own.
	 */
	struct augmented_entry *highest;
	/*
	 * Its gap is the last that served two requests in a row, or at first the floor's.
	 * It too counts as no room and is looked at on its own, so that taking from it
	 * needs no walk to the root. If it is freed, the entry below takes its place.
	 */
	struct augmented_entry *filling;
	/*
	 * The last request that the filling gap served, so no higher gap fits it. Its
	 * size is 0 after a free or a reservation.
	 */
	struct ms_request no_higher_fit;
	/* Its gap served the last request. NULL after a free. */
	struct augmented_entry *last_used;
	/* The pages below start_pfn, so that the lowest gap has an entry too. */
	struct augmented_entry floor;
};

#endif
