/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef OPS_ALLOCATORS_H
#define OPS_ALLOCATORS_H

/* The IOVA allocators. Each is a tree of the IOVA operations. */

#include "base/parse.h"

struct allocator {
	const char *name; /* in recordings, and for --allocator */
	const char *title; /* "maple tree" */
	/* In the module, its alloc_iova() is ENGINE__PREFIXalloc_iova(), and so on. */
	const char *function_prefix;
	/* A kernel whose DMA goes through it has this structure. NULL for the stock one. */
	const char *kernel_type;
	unsigned int module_number; /* its enum ms_allocator */

	/* It walks over the live ranges, so a long call is a long search. */
	bool searches_linearly;
	/* In the module, its free_iova() returns true if it has put off the free. */
	bool free_can_be_deferred;
	/* It makes maple tree stores, whose probes then fall inside its calls. */
	bool stores_to_maple_tree;
};

/* It ends with an empty row. */
extern const struct allocator allocators[];

#define for_each_allocator(each) \
	for (const struct allocator *each = allocators; (each)->name; (each)++)

/* The one that stock kernels have. */
extern const struct allocator *const kernel_allocator;
/* The other of "--allocator both", and of "compare --allocators" with no names. */
extern const struct allocator *const candidate_allocator;

/* For parse_choice(), which then gives an index into the table. */
struct choices allocator_choices(void);

/* For a name that is not in the table, the empty row. */
const struct allocator *allocator_named(const char *name);

#endif
