/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_CARRIED_SHAPE_H
#define KMOD_CARRIED_SHAPE_H

/*
 * Include this after a source's lib/maple_tree.c, in the kernel or in user space.
 * It uses only those of that file's helpers that are the same from 6.1 on.
 */

#include "kmod/shape.h"

/* Adds the node that @mas is at, and all below it. The root's @depth is 1. */
static void ms_add_subtree(struct ma_state *mas, unsigned long depth,
			   struct ms_shape *shape)
{
	unsigned int used = mas_data_end(mas) + 1, offset;

	shape->nodes++;
	if (mte_is_leaf(mas->node)) {
		shape->leaf_slots += mt_slot_count(mas->node);
		shape->leaf_slots_used += used;
		shape->height = depth;
		return;
	}
	for (offset = 0; offset < used; offset++) {
		struct ma_state child = *mas;

		child.offset = offset;
		mas_descend(&child);
		ms_add_subtree(&child, depth + 1, shape);
	}
}

/* The caller holds the tree's lock. */
static void ms_measure_shape(struct maple_tree *mt, struct ms_shape *shape)
{
	MA_STATE(mas, mt, 0, 0);

	*shape = (struct ms_shape){ 0 };
	if (!xa_is_node(mas_root(&mas)))
		return;
	mas_start(&mas);
	ms_add_subtree(&mas, 1, shape);
}

#endif
