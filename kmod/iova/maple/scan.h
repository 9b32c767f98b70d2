/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_MAPLE_SCAN_H
#define KMOD_IOVA_MAPLE_SCAN_H

/*
 * Looks at each gap of a tree that is large enough, from the highest leaf down. It reads the
 * nodes itself, since the tree's own search starts from the root for every gap.
 */

#include <linux/maple_tree.h>
#include <linux/minmax.h>

#include "kmod/iova/space.h"

/*
 * As maple_iova_scan(), for bounds that lie within the leaf. It goes upwards, since
 * that needs no search for the last slot. Pivots rise, until one stands for the end.
 */
static unsigned long scan_leaf(const struct maple_range_64 *leaf,
			       const struct ms_request *request,
			       unsigned long bottom, unsigned long top)
{
	const unsigned long *pivot = leaf->pivot;
	const unsigned long *end = pivot + ARRAY_SIZE(leaf->pivot);
	void __rcu *const *slot = leaf->slot;
	unsigned long start = 0, found = 0;

	for (; pivot < end && *pivot < top && *pivot >= start;
	     pivot++, slot++) {
		if (!rcu_access_pointer(*slot) &&
		    ms_fits(request, max(start, bottom), *pivot))
			found = *pivot;
		start = *pivot + 1;
	}
	if (!rcu_access_pointer(*slot) &&
	    ms_fits(request, max(start, bottom), top))
		return top;
	return found;
}

/* A pivot of 0 after the first stands for the node's end. */
static inline unsigned int slot_holding(const struct maple_arange_64 *node,
					unsigned long index)
{
	unsigned int slot = 0;

	while (slot < ARRAY_SIZE(node->pivot) && node->pivot[slot] < index &&
	       (node->pivot[slot] || !slot))
		slot++;
	return slot;
}

/* The same under any node. It recurses as deep as the tree is high. */
static unsigned long scan_node(const void *encoded_node,
			       const struct ms_request *request,
			       unsigned long bottom, unsigned long top)
{
	unsigned long encoded = (unsigned long)encoded_node;
	const struct maple_node *node = (void *)(encoded & ~MAPLE_NODE_MASK);
	const struct maple_arange_64 *parent = &node->ma64;

	if ((encoded >> MAPLE_NODE_TYPE_SHIFT & MAPLE_NODE_TYPE_MASK) ==
	    maple_leaf_64)
		return scan_leaf(&node->mr64, request, bottom, top);
	for (unsigned int slot = slot_holding(parent, top);; slot--) {
		unsigned long start =
			slot ? max(parent->pivot[slot - 1] + 1, bottom) :
			       bottom;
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
