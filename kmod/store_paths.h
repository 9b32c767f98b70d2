/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_STORE_PATHS_H
#define KMOD_STORE_PATHS_H

/* Include this after a source's maple_tree.h, in the kernel or in user space. */

#include "kmod/keys.h"

static inline enum path_kind ms_path_of(enum store_type type)
{
	switch (type) {
	case wr_exact_fit:
		return PATH_EXACT_FIT;
	case wr_append:
		return PATH_APPEND;
	case wr_slot_store:
		return PATH_SLOT_STORE;
	case wr_node_store:
		return PATH_NODE_STORE;
	case wr_split_store:
		return PATH_SPLIT;
	case wr_rebalance:
		return PATH_REBALANCE;
	case wr_spanning_store:
		return PATH_SPANNING;
	case wr_store_root:
		return PATH_STORE_ROOT;
	case wr_new_root:
		return PATH_NEW_ROOT;
	default:
		return PATH_UNKNOWN;
	}
}

#endif
