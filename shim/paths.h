/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SHIM_PATHS_H
#define SHIM_PATHS_H

/* Names the path that a store took. It follows the source's lib/maple_tree.c. */

#include "kmod/keys.h"

struct before_store {
	bool had_no_node;
	unsigned long first, last; /* of the slot in which the store begins */
};

#if HAS_STORE_TYPE

#include "kmod/store_paths.h"

static struct before_store look_before_store(struct maple_tree *mt,
					     unsigned long index)
{
	return (struct before_store){};
}

static enum path_kind path_taken(const struct ma_state *mas,
				 const struct before_store *before)
{
	return ms_path_of(mas->store_type);
}

#else

static struct before_store look_before_store(struct maple_tree *mt,
					     unsigned long index)
{
	MA_STATE(mas, mt, index, index);

	mas_walk(&mas);
	last_tracepoint = "";
	return (struct before_store){ !xa_is_node(mt->ma_root), mas.index,
				      mas.last };
}

static enum path_kind path_taken(const struct ma_state *mas,
				 const struct before_store *before)
{
	static const struct {
		const char *function;
		enum path_kind path;
	} tracepoints[] = {
		{ "mas_wr_append", PATH_APPEND },
		{ "mas_wr_slot_store", PATH_SLOT_STORE },
		{ "mas_wr_node_store", PATH_NODE_STORE },
		/* With no split or rebalance after it, it rewrote one node. */
		{ "mas_wr_bnode", PATH_NODE_STORE },
		{ "mas_split", PATH_SPLIT },
		{ "mas_rebalance", PATH_REBALANCE },
		{ "mas_wr_spanning_store", PATH_SPANNING },
	};

	for (size_t i = 0; i < ARRAY_SIZE(tracepoints); i++)
		if (!strcmp(last_tracepoint, tracepoints[i].function))
			return tracepoints[i].path;
	if (before->had_no_node)
		return PATH_STORE_ROOT;
	if (mas->index == before->first && mas->last == before->last)
		return PATH_EXACT_FIT;
	return !mas->index && mas->last == ULONG_MAX ? PATH_NEW_ROOT :
						       PATH_APPEND;
}

#endif

#endif
