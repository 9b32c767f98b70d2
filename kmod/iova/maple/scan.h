/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_MAPLE_SCAN_H
#define KMOD_IOVA_MAPLE_SCAN_H

/*
 * Looks at every gap of a tree in turn. It reads the leaves itself, since the tree's
 * iterators take several times as long for each gap as the kernel's rbtree does.
 */

#include <linux/maple_tree.h>
#include <linux/minmax.h>

#include "kmod/iova/space.h"

/* The same as maple_iova_scan(), within the leaf that @mas is in, and from its slot. */
static __always_inline unsigned long scan_leaf(const struct ma_state *mas,
					       const struct ms_request *request,
					       unsigned long bottom,
					       unsigned long top)
{
	const struct maple_range_64 *leaf =
		(void *)((unsigned long)mas->node & ~MAPLE_NODE_MASK);
	void __rcu *const *slot = leaf->slot + mas->offset;
	const unsigned long *pivot = leaf->pivot + mas->offset;

	/* Each slot starts after the pivot of the one before it. */
	while (pivot != leaf->pivot) {
		unsigned long below = *--pivot;

		if (!rcu_access_pointer(*slot) &&
		    ms_fits(request, below + 1, top))
			return ms_fits(request, bottom, top) ? top : 0;
		top = below;
		slot--;
	}
	return !rcu_access_pointer(*slot) &&
			       ms_fits(request, max(mas->min, bottom), top) ?
		       top :
		       0;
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
	MA_STATE(mas, tree, top, top);

	for (mas_walk(&mas);; mas_prev_range(&mas, 0)) {
		unsigned long found = scan_leaf(&mas, &request, bottom, top);

		if (found || mas.min <= bottom)
			return found;
		/* From the leaf's first slot, the step back is to the last of the leaf before. */
		mas.offset = 0;
		mas.index = mas.min;
		top = mas.min - 1;
	}
}

#endif
