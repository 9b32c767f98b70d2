/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_STORE_H
#define BPF_STORE_H

/* Names the path and the tree of a store to the running kernel's maple tree. */

#include "bpf/base.h"

static __always_inline enum path_kind path_of(enum store_type type)
{
#define PATH_IF(name, path)                                     \
	if (type == bpf_core_enum_value(enum store_type, name)) \
		return path;
	PATH_IF(wr_node_store, PATH_NODE_STORE)
	PATH_IF(wr_slot_store, PATH_SLOT_STORE)
	PATH_IF(wr_exact_fit, PATH_EXACT_FIT)
	PATH_IF(wr_append, PATH_APPEND)
	PATH_IF(wr_store_root, PATH_STORE_ROOT)
	PATH_IF(wr_split_store, PATH_SPLIT)
	PATH_IF(wr_spanning_store, PATH_SPANNING)
	PATH_IF(wr_rebalance, PATH_REBALANCE)
	PATH_IF(wr_new_root, PATH_NEW_ROOT)
#undef PATH_IF
	return PATH_UNKNOWN;
}

static __always_inline __u64 mm_around(__u64 tree)
{
	return tree - bpf_core_field_offset(struct mm_struct, mm_mt);
}

static __always_inline bool is_current_mm(__u64 tree)
{
	return mm_around(tree) == address_of(bpf_get_current_task_btf()->mm);
}

/*
 * The flags alone do not tell: the tree of interrupt descriptors has the same.
 * fork, exec and exit work on an address space that is not the current one, so
 * those are known by a well-formed list where an mm_struct has one.
 */
static __always_inline enum tree tree_of(__u64 tree, unsigned int flags)
{
	const unsigned int vma = MT_FLAGS_ALLOC_RANGE | MT_FLAGS_LOCK_EXTERN;
	struct list_head *list;

	if ((flags & vma) != vma)
		return TREE_OTHER;
	if (is_current_mm(tree))
		return TREE_VMA;
	list = (void *)(mm_around(tree) +
			bpf_core_field_offset(struct mm_struct, mmlist));
	return BPF_CORE_READ(list, next, prev) == list ? TREE_VMA : TREE_OTHER;
}

#endif
