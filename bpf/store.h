/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_STORE_H
#define BPF_STORE_H

/* Names the path and the tree of a store to the running kernel's maple tree. */

#include "bpf/base.h"

/* Returns @path if the variable "type" is this kernel's @name. */
#define PATH_IF(name, path)                                       \
	if (type == bpf_core_enum_value(enum store_type, name)) { \
		keep_branch();                                    \
		return path;                                      \
	}

static __always_inline enum path_kind path_of(enum store_type type)
{
	PATH_IF(wr_node_store, PATH_NODE_STORE)
	PATH_IF(wr_slot_store, PATH_SLOT_STORE)
	PATH_IF(wr_exact_fit, PATH_EXACT_FIT)
	PATH_IF(wr_append, PATH_APPEND)
	PATH_IF(wr_store_root, PATH_STORE_ROOT)
	PATH_IF(wr_split_store, PATH_SPLIT)
	PATH_IF(wr_spanning_store, PATH_SPANNING)
	PATH_IF(wr_rebalance, PATH_REBALANCE)
	PATH_IF(wr_new_root, PATH_NEW_ROOT)
	return PATH_UNKNOWN;
}

static __always_inline __u64 mm_around(__u64 tree)
{
	return tree - bpf_core_field_offset(struct mm_struct, mm_mt);
}

/*
 * 6.12's verifier takes 8 million instructions each time that it comes to a pointer
 * being read from the current task, or from a tracepoint's argument. So a program
 * does that in few places, and before it has branched much.
 */
static __always_inline bool is_current_mm(__u64 tree)
{
	return mm_around(tree) == address_of(bpf_get_current_task_btf()->mm);
}

#define READ_MEMBER(address, type, member) \
	read_word((address) + bpf_core_field_offset(type, member))

/* xa_is_node() */
static __always_inline bool is_node(__u64 root)
{
	return (root & 3) == 2 && root > 4096;
}

/* The lowest entry of a tree that nobody else is writing; 0 if it has none. */
__noinline __u64 first_entry(__u64 tree)
{
	__u64 slot = READ_MEMBER(tree, struct maple_tree, ma_root);

	if (!is_node(slot))
		return slot;
	for (int level = 0; level < MAPLE_HEIGHT_MAX; level++) {
		__u64 node = slot & ~MAPLE_NODE_MASK;

		if (MAPLE_NODE_TYPE(slot) !=
		    bpf_core_enum_value(enum maple_type, maple_arange_64)) {
			node += bpf_core_field_offset(struct maple_range_64,
						      slot);
			/* Two empty ranges are never neighbours. */
			return read_word(node) ?:
						 read_word(node + sizeof(long));
		}
		slot = READ_MEMBER(node, struct maple_arange_64, slot);
	}
	return 0;
}

/*
 * An address space is a tree whose entries are VMAs that point back at the
 * mm_struct around it. Flags do not tell: tmpfs directories and interrupt
 * descriptors can have the same. @entry is what is being stored, or 0.
 *
 * Global, so that it is verified once.
 */
__noinline int holds_own_vmas(__u64 tree, __u64 entry)
{
	__u64 page_table = READ_MEMBER(mm_around(tree), struct mm_struct, pgd);
	__u64 owner;

	/* Spares most other trees the walk, whose cost grows with their height. */
	if (!page_table || page_table % PAGE_TABLE_ALIGNMENT)
		return false;
	/* A failed fork stores a marker, which is no pointer. */
	if (!entry || entry & 3)
		entry = first_entry(tree);
	owner = READ_MEMBER(entry, struct vm_area_struct, vm_mm);
	/* fork copies the parent's tree, and then replaces its VMAs one by one. */
	return owner == mm_around(tree) ||
	       (owner && owner == READ_MEMBER(bpf_get_current_task(),
					      struct task_struct, mm));
}

/* For a tree that is not the current mm's: fork, exec and userfaultfd store to another's. */
static __always_inline enum store_tree
foreign_tree_kind(__u64 tree, unsigned int flags, __u64 entry)
{
	const unsigned int vma = MT_FLAGS_ALLOC_RANGE | MT_FLAGS_LOCK_EXTERN;

	if ((flags & vma) != vma)
		return OTHER_TREE;
	return holds_own_vmas(tree, entry) ? VMA_TREE : OTHER_TREE;
}

#endif
