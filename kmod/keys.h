/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_KEYS_H
#define KMOD_KEYS_H

/* What tells series apart. Files hold the names, never these numbers. */

enum op {
	OP_STORE,
	OP_ALLOC_IOVA,
	OP_ALLOC_IOVA_FAST,
	OP_FREE_IOVA,
	NR_OPS,
};

enum tree {
	/* of a store */
	TREE_VMA,
	TREE_OTHER,
	/* of an IOVA operation */
	TREE_RBTREE,
	TREE_MAPLE,
	NR_TREES,
};

enum path_kind {
	/* of a store */
	PATH_EXACT_FIT,
	PATH_APPEND,
	PATH_SLOT_STORE,
	PATH_NODE_STORE,
	PATH_SPLIT,
	PATH_REBALANCE,
	PATH_SPANNING,
	PATH_STORE_ROOT,
	PATH_NEW_ROOT,
	/* of a store, or of alloc_iova_fast */
	PATH_UNKNOWN,
	/* of an IOVA operation */
	PATH_OK,
	PATH_CACHE_HIT,
	PATH_CACHE_MISS,
	PATH_OVERSIZE,
	PATH_FAILED,
	PATH_DEFERRED,
	NR_PATHS,
};

#define NR_STORE_PATHS (PATH_UNKNOWN + 1)

#define PATH_NAMES                                                            \
	"exact_fit", "append", "slot_store", "node_store", "split",           \
		"rebalance", "spanning", "store_root", "new_root", "unknown", \
		"ok", "cache_hit", "cache_miss", "oversize", "failed",        \
		"deferred"

#endif
