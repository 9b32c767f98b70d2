// SPDX-License-Identifier: GPL-2.0-only
/*
 * The shape of one of the running kernel's trees. The helpers that carried/shape.h
 * uses are not exported, so this goes from leaf to leaf, and up from each.
 */

#include "kmod/engine/this_engine.h"

/* A node's parent pointer has this bit if it points to the tree itself. */
#define PARENT_IS_TREE 1UL

/* The low bits of a pointer to a node hold its type, or its place in the parent. */
static struct maple_node *node_of(const void *encoded)
{
	return (struct maple_node *)((unsigned long)encoded & ~MAPLE_NODE_MASK);
}

static struct maple_node *parent_of(const struct maple_node *node)
{
	return (unsigned long)node->parent & PARENT_IS_TREE ?
		       NULL :
		       node_of(node->parent);
}

/* @path has the last leaf and its ancestors, which have been counted. */
static void add_leaf(const struct ma_state *mas,
		     struct maple_node *path[MAPLE_HEIGHT_MAX],
		     struct ms_shape *shape)
{
	struct maple_node *node = node_of(mas->node);
	unsigned long level = 0;

	shape->leaf_slots += MAPLE_RANGE64_SLOTS;
	shape->leaf_slots_used += mas->end + 1;
	for (; node && level < MAPLE_HEIGHT_MAX; node = parent_of(node)) {
		shape->nodes += path[level] != node;
		path[level++] = node;
	}
	shape->height = level;
}

void ms_this_engine_measure(void *maple_tree, struct ms_shape *shape)
{
	struct maple_node *path[MAPLE_HEIGHT_MAX] = {};
	struct maple_tree *mt = maple_tree;
	MA_STATE(mas, mt, 0, 0);

	*shape = (struct ms_shape){};
	if (!xa_is_node(rcu_access_pointer(mt->ma_root)))
		return;
	for (;;) {
		mas_walk(&mas);
		add_leaf(&mas, path, shape);
		if (mas.max == ULONG_MAX)
			return;
		mas_set(&mas, mas.max + 1);
	}
}
