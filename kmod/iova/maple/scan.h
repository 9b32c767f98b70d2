/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_MAPLE_SCAN_H
#define KMOD_IOVA_MAPLE_SCAN_H

/*
 * Looks at each gap of a tree that is large enough, from the top down. It reads the
 * nodes itself, since the tree's own search starts from the root for every gap.
 */

#include <linux/maple_tree.h>
#include <linux/minmax.h>

#include "kmod/iova/space.h"

/* The slot that holds @index. A pivot of 0 after the first stands for the node's end. */
static __always_inline unsigned int slot_holding(const unsigned long *pivots,
						 unsigned int nr_pivots,
						 unsigned long index)
{
	unsigned int slot = 0;

	while (slot < nr_pivots && pivots[slot] < index &&
	       (pivots[slot] || !slot))
		slot++;
	return slot;
}

/* Where a slot starts, or @bottom if that is higher. */
static __always_inline unsigned long start_of_slot(const unsigned long *pivots,
						   unsigned int slot,
						   unsigned long bottom)
{
	return slot ? max(pivots[slot - 1] + 1, bottom) : bottom;
}

/* As maple_iova_scan(), for bounds that lie within the leaf. */
static unsigned long scan_leaf(const struct maple_range_64 *leaf,
			       const struct ms_request *request,
			       unsigned long bottom, unsigned long top)
{
	unsigned int slot =
		slot_holding(leaf->pivot, ARRAY_SIZE(leaf->pivot), top);

	for (;; slot--) {
		unsigned long start = start_of_slot(leaf->pivot, slot, bottom);

		if (!rcu_access_pointer(leaf->slot[slot]) &&
		    ms_fits(request, start, top))
			return top;
		if (start == bottom)
			return 0;
		top = start - 1;
	}
}

/* The same under any node. It recurses as deep as the tree is high. */
static unsigned long scan_node(const void *encoded_node,
			       const struct ms_request *request,
			       unsigned long bottom, unsigned long top)
{
	unsigned long encoded = (unsigned long)encoded_node;
	const struct maple_node *node = (void *)(encoded & ~MAPLE_NODE_MASK);
	const struct maple_arange_64 *parent = &node->ma64;
	unsigned int slot;

	if ((encoded >> MAPLE_NODE_TYPE_SHIFT & MAPLE_NODE_TYPE_MASK) ==
	    maple_leaf_64)
		return scan_leaf(&node->mr64, request, bottom, top);
	slot = slot_holding(parent->pivot, ARRAY_SIZE(parent->pivot), top);
	for (;; slot--) {
		unsigned long start =
			start_of_slot(parent->pivot, slot, bottom);
		unsigned long found = 0;

		if (parent->gap[slot] >= request->size)
			found = scan_node(
				rcu_access_pointer(parent->slot[slot]), request,
				start, top);
		if (found || start == bottom)
			return found;
		top = start - 1;
	}
}

/*
 * The top of the highest gap in which @request fits, counting only the pages from
 * @bottom to @top; 0 if there is none. @tree is locked, and has a node.
 */
static noinline unsigned long maple_iova_scan(struct maple_tree *tree,
					      const struct ms_request request,
					      unsigned long bottom,
					      unsigned long top)
{
	return scan_node(rcu_access_pointer(tree->ma_root), &request, bottom,
			 top);
}

#endif
