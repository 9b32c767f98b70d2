/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_MAPLE_TYPES_H
#define KMOD_IOVA_MAPLE_TYPES_H

#include <linux/maple_tree.h>

#include "kmod/iova/space.h"

/* The names that the shared code uses. "record" finds the second in a kernel's BTF. */
#define ms_entry maple_iova
#define ms_ranges maple_iova_ranges

struct maple_iova {
	unsigned long pfn_lo;
	union {
		unsigned long pfn_hi;
		/* Once freed, while its range waits to be erased. */
		struct maple_iova *next_deferred;
	};
};

/* Up to this many ranges need no tree. */
#define MAPLE_IOVA_ARRAY_SIZE 8

struct maple_iova_ranges {
	struct ms_space space;

	/* While the tree is empty, this has every live range, the highest first. */
	struct maple_iova *array[MAPLE_IOVA_ARRAY_SIZE];
	struct maple_tree tree;
	/* The newest range enters the tree only if it lives until the next is taken. */
	struct maple_iova *unstored;
	struct maple_iova *deferred;

	/* A 32-bit request that found no fit, since the last free below its limit. */
	struct ms_request last_failed;

	/* The last request that the tree served. No fit for it ends above @ceiling. */
	struct ms_request last;
	unsigned long ceiling;
};

#endif
