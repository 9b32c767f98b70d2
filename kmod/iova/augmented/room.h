/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_AUGMENTED_ROOM_H
#define KMOD_IOVA_AUGMENTED_ROOM_H

/* Works out the room in a gap, and keeps each subtree's room up to date. */

#include <linux/bitops.h>
#include <linux/minmax.h>
#include <linux/rbtree_augmented.h>

#include "kmod/iova/augmented/types.h"

static __always_inline struct ms_entry *entry_of(struct rb_node *node)
{
	return rb_entry(node, struct ms_entry, node);
}

/*
 * Of @length pages from @first. Let block be the largest power of two within that
 * length. A larger request must start at a multiple of twice the block, one of over
 * half a block at a multiple of the block, and half a block fits wherever it is.
 */
static __always_inline unsigned long largest_aligned(unsigned long first,
						     unsigned long length)
{
	unsigned long block = 1UL << __fls(length);
	unsigned long to_double = -first & (2 * block - 1);

	if (to_double + block <= length)
		return length - to_double;
	return clamp(length - (-first & (block - 1)), block / 2, block);
}

static __always_inline void set_gap(const struct ms_ranges *ranges,
				    struct ms_entry *entry,
				    unsigned long gap_hi)
{
	unsigned long length = gap_hi - entry->pfn_hi;
	union augmented_room *own = &entry->own;

	entry->gap_hi = gap_hi;
	if (!length || gap_hi == ULONG_MAX || entry == ranges->filling) {
		own->both = 0;
	} else if (length / 2 > U32_MAX) {
		own->both = U64_MAX;
	} else {
		own->pages[AUGMENTED_UNALIGNED] = min_t(u64, length, U32_MAX);
		own->pages[AUGMENTED_ALIGNED] =
			min_t(u64, largest_aligned(entry->pfn_hi + 1, length),
			      U32_MAX);
	}
}

/* For an entry that has a gap already. Returns whether its own room has changed. */
static __always_inline bool change_gap(const struct ms_ranges *ranges,
				       struct ms_entry *entry,
				       unsigned long gap_hi)
{
	u64 before = entry->own.both;

	set_gap(ranges, entry, gap_hi);
	return entry->own.both != before;
}

/* The larger of each kind. */
static __always_inline union augmented_room larger_room(union augmented_room a,
							union augmented_room b)
{
	const u64 low = U32_MAX;

	/* Most have none, as ranges are packed towards the top. */
	if (likely(!b.both))
		return a;
	if (!a.both)
		return b;
	a.both = (max(a.both, b.both) & ~low) | max(a.both & low, b.both & low);
	return a;
}

static __always_inline union augmented_room
with_subtree(union augmented_room room, struct rb_node *child)
{
	return child ? larger_room(room, entry_of(child)->subtree) : room;
}

static __always_inline union augmented_room room_under(struct rb_node *node)
{
	return with_subtree(with_subtree(entry_of(node)->own, node->rb_left),
			    node->rb_right);
}

/* After any change at or under @node, as far up as it matters or to below @stop. */
static __always_inline void update_room(struct rb_node *node,
					struct rb_node *stop)
{
	for (; node != stop; node = rb_parent(node)) {
		union augmented_room room = room_under(node);

		if (entry_of(node)->subtree.both == room.both)
			break;
		entry_of(node)->subtree = room;
	}
}

/* The same up to @root. From the second node on, it knows one child's already. */
static __always_inline void update_room_to_root(struct rb_node *node,
						struct rb_node *root)
{
	union augmented_room room = room_under(node);

	while (entry_of(node)->subtree.both != room.both) {
		struct rb_node *child = node;

		entry_of(node)->subtree = room;
		if (node == root)
			break;
		node = rb_parent(node);
		room = with_subtree(larger_room(room, entry_of(node)->own),
				    node->rb_left == child ? node->rb_right :
							     node->rb_left);
	}
}

/* The same where a gap under @node has grown to @room, which is not 0. */
static __always_inline void raise_room(struct rb_node *node,
				       struct rb_node *root,
				       union augmented_room room)
{
	for (;; node = rb_parent(node)) {
		union augmented_room before = entry_of(node)->subtree;

		if (unlikely(before.both)) {
			room = larger_room(before, room);
			if (room.both == before.both)
				break;
		}
		entry_of(node)->subtree = room;
		if (node == root)
			break;
	}
}

static __always_inline void copy_room(struct rb_node *old, struct rb_node *new)
{
	entry_of(new)->subtree = entry_of(old)->subtree;
}

static void rotate_room(struct rb_node *old_top, struct rb_node *new_top)
{
	copy_room(old_top, new_top);
	entry_of(old_top)->subtree = room_under(old_top);
}

static const struct rb_augment_callbacks room_callbacks = {
	.propagate = update_room,
	.copy = copy_room,
	.rotate = rotate_room,
};

#endif
