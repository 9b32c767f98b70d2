/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_TREE_LOOKUP_H
#define BPF_TREE_LOOKUP_H

/* mas_walk(), for a tree that nobody else is writing. */

#include "bpf/store.h"

#define MAX_PIVOTS 15
/* BPF has too little stack for them all. */
#define PIVOTS_AT_ONCE 5

struct range {
	__u64 first, last;
	__u64 entry; /* or, on the way down, the node that covers the range */
};

/*
 * Narrows @range, whose entry is a node, to the slot that holds @index. Returns
 * whether that was a leaf. Global, so that it is verified once.
 */
__noinline int descend(struct range *range, __u64 index)
{
	__u64 pivots[PIVOTS_AT_ONCE], pivot, node, type, slots, slot;

	if (!range)
		return true;
	node = range->entry & ~MAPLE_NODE_MASK;
	type = MAPLE_NODE_TYPE(range->entry);
	slots = type == bpf_core_enum_value(enum maple_type, maple_arange_64) ?
			bpf_core_field_offset(struct maple_arange_64, slot) :
			bpf_core_field_offset(struct maple_range_64, slot);
#pragma unroll
	for (slot = 0; slot < MAX_PIVOTS; slot++) {
		/* The pivots lie between the pointer to the parent and the slots. */
		if (slot % PIVOTS_AT_ONCE == 0)
			bpf_probe_read_kernel(
				pivots, sizeof(pivots),
				(void *)(node + (slot + 1) * sizeof(long)));
		pivot = pivots[slot % PIVOTS_AT_ONCE];
		/* The last slot in use may have no pivot, or one of zero. */
		if (slot + 1 >= slots / sizeof(long) || (slot && !pivot))
			break;
		if (index <= pivot) {
			range->last = pivot;
			break;
		}
		range->first = pivot + 1;
	}
	range->entry = read_word(node + slots + slot * sizeof(long));
	return type == bpf_core_enum_value(enum maple_type, maple_leaf_64);
}

/* Finds the entry, or the gap, at @index. Global, so that it is verified once. */
__noinline int look_up(__u64 tree, __u64 index, struct range *found)
{
	__u64 root = READ_MEMBER(tree, struct maple_tree, ma_root);

	if (!found)
		return 0;
	*found = (struct range){ 0, ~0ULL, root };
	/* A root that is no node is the entry at index 0. */
	if (!is_node(root)) {
		if (root)
			*found = index ? (struct range){ 1, ~0ULL, 0 } :
					 (struct range){ 0, 0, root };
		return 0;
	}
	for (int level = 0; level < MAPLE_HEIGHT_MAX; level++)
		if (descend(found, index))
			break;
	return 0;
}

static __always_inline __u64 entry_at(__u64 tree, __u64 index)
{
	struct range found = {};

	look_up(tree, index, &found);
	return found.entry;
}

#endif
