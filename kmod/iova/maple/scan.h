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

/*
 * The top of the highest gap in which @request fits, counting only the pages from
 * @bottom to @top; 0 if there is none. @tree is locked, and has a node.
 */
static noinline unsigned long maple_iova_scan(struct maple_tree *tree,
					      struct ms_request request,
					      unsigned long bottom,
					      unsigned long top)
{
	MA_STATE(mas, tree, top, top);

	for (mas_walk(&mas);; mas_prev_range(&mas, 0)) {
		const struct maple_range_64 *leaf =
			(void *)((unsigned long)mas.node & ~MAPLE_NODE_MASK);

		for (unsigned long slot = mas.offset;; slot--) {
			unsigned long first = slot ? leaf->pivot[slot - 1] + 1 :
						     mas.min;

			if (!rcu_access_pointer(leaf->slot[slot]) &&
			    ms_fits(&request, max(first, bottom), top))
				return top;
			if (first <= bottom)
				return 0;
			if (!slot) {
				mas.offset = 0;
				mas.index = first;
				mas.last = top;
				top = first - 1;
				break;
			}
			top = first - 1;
		}
	}
}

#endif
