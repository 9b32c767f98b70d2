/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_AUGMENTED_RANGES_H
#define KMOD_IOVA_AUGMENTED_RANGES_H

/*
 * The augmented allocator: an rbtree of ranges, in which each node knows the largest
 * request that fits under it. calls.h says what the ranges_*() functions do.
 */

#include <linux/sched.h>

#include "kmod/iova/augmented/room.h"
#include "kmod/iova/entries.h"

static inline void ranges_init(struct ms_ranges *ranges)
{
	struct ms_entry *floor = &ranges->floor;

	floor->pfn_hi = ranges->space.start_pfn - 1;
	ranges->highest = floor;
	ranges->filling = floor;
	set_gap(ranges, floor, ULONG_MAX);
	rb_link_node(&floor->node, NULL, &ranges->root.rb_node);
	rb_insert_color(&floor->node, &ranges->root);
}

static inline void ranges_destroy(struct ms_ranges *ranges)
{
	struct ms_entry *entry, *next;

	rbtree_postorder_for_each_entry_safe(entry, next, &ranges->root, node)
	{
		if (entry != &ranges->floor)
			entry_free(entry);
		cond_resched();
	}
}

static __always_inline bool has_room(struct rb_node *subtree,
				     enum augmented_kind kind, u32 pages)
{
	return subtree && entry_of(subtree)->subtree.pages[kind] >= pages;
}

/* The subtree under @node has the room. */
static __always_inline struct ms_entry *
highest_with_room(struct rb_node *node, enum augmented_kind kind, u32 pages)
{
	for (;;) {
		if (has_room(node->rb_right, kind, pages))
			node = node->rb_right;
		else if (entry_of(node)->own.pages[kind] >= pages)
			return entry_of(node);
		else
			node = node->rb_left;
	}
}

static __always_inline bool fits_above(const struct ms_entry *entry,
				       const struct ms_request *request)
{
	return ms_fits(request, entry->pfn_hi + 1,
		       min(entry->gap_hi, request->limit_pfn));
}

/*
 * For a limit that has ranges above it. The way down to the limit passes the one gap
 * that may cross it, and has all the lower ones to its left.
 */
static __always_inline struct ms_entry *
highest_below_limit(struct rb_node *node, const struct ms_request *request,
		    enum augmented_kind kind, u32 pages)
{
	struct rb_node *best_subtree = NULL;
	struct ms_entry *best = NULL;

	do {
		struct ms_entry *entry = entry_of(node);

		if (entry->pfn_hi >= request->limit_pfn) {
			node = node->rb_left;
			continue;
		}
		if (entry->own.pages[kind] >= pages &&
		    fits_above(entry, request)) {
			best = entry;
			best_subtree = NULL;
		} else if (has_room(node->rb_left, kind, pages)) {
			best_subtree = node->rb_left;
		}
		node = node->rb_right;
	} while (node);
	return best_subtree ? highest_with_room(best_subtree, kind, pages) :
			      best;
}

/* Searches every gap but those of ranges->highest and ranges->filling. */
static __always_inline struct ms_entry *
search_tree(struct ms_ranges *ranges, const struct ms_request *request)
{
	enum augmented_kind kind = request->align > 1 ? AUGMENTED_ALIGNED :
							AUGMENTED_UNALIGNED;
	u32 pages = min_t(u64, request->size, U32_MAX);
	struct rb_node *root = ranges->root.rb_node;

	if (!has_room(root, kind, pages))
		return NULL;
	if (ranges->highest->pfn_hi <= request->limit_pfn)
		return highest_with_room(root, kind, pages);
	return highest_below_limit(root, request, kind, pages);
}

static __always_inline bool is_same_request(const struct ms_request *a,
					    const struct ms_request *b)
{
	return a->size == b->size && a->align == b->align &&
	       a->limit_pfn == b->limit_pfn;
}

/* The entry whose gap is the highest with room for @request, or NULL. */
static __always_inline struct ms_entry *search(struct ms_ranges *ranges,
					       const struct ms_request *request)
{
	struct ms_entry *highest = ranges->highest, *filling = ranges->filling,
			*found;

	if (highest->pfn_hi < request->limit_pfn &&
	    fits_above(highest, request))
		return highest;
	if (is_same_request(request, &ranges->no_higher_fit) &&
	    fits_above(filling, request))
		return filling;
	found = search_tree(ranges, request);
	if (found && found->pfn_lo > filling->pfn_lo)
		return found;
	return fits_above(filling, request) ? filling : found;
}

/*
 * @request has got its place in the gap of @below, which becomes the filling gap if it
 * served the last request too. insert_above() follows, and brings its room up to date.
 */
static __always_inline void note_gap_used(struct ms_ranges *ranges,
					  struct ms_entry *below,
					  const struct ms_request *request)
{
	struct ms_entry *old_filling = ranges->filling;

	if (below != old_filling && below == ranges->last_used) {
		ranges->filling = below;
		if (change_gap(ranges, old_filling, old_filling->gap_hi))
			raise_room(&old_filling->node, ranges->root.rb_node,
				   old_filling->own);
	}
	ranges->last_used = below;
	if (below == ranges->filling)
		ranges->no_higher_fit = *request;
}

/* @entry lies in the gap of @below. */
static __always_inline void insert_above(struct ms_ranges *ranges,
					 struct ms_entry *below,
					 struct ms_entry *entry)
{
	struct rb_node *parent = &below->node, **link = &parent->rb_right;

	while (*link) {
		parent = *link;
		link = &parent->rb_left;
	}
	rb_link_node(&entry->node, parent, link);
	set_gap(ranges, entry, below->gap_hi);
	entry->subtree = entry->own;
	if (entry->own.both)
		raise_room(parent, ranges->root.rb_node, entry->own);
	if (change_gap(ranges, below, entry->pfn_lo - 1))
		update_room_to_root(&below->node, ranges->root.rb_node);
	if (below == ranges->highest)
		ranges->highest = entry;
	rb_insert_augmented(&entry->node, &ranges->root, &room_callbacks);
}

static __always_inline int ranges_take(struct ms_ranges *ranges,
				       struct ms_request *request,
				       struct ms_entry *entry)
{
	for (;;) {
		struct ms_entry *below = search(ranges, request);

		if (unlikely(!below))
			return -ENOSPC;
		/* A larger request may not fit where the room says "U32_MAX or more". */
		if (likely(request->size <= U32_MAX) ||
		    fits_above(below, request)) {
			entry_place(entry, request,
				    min(below->gap_hi, request->limit_pfn));
			note_gap_used(ranges, below, request);
			insert_above(ranges, below, entry);
			return 0;
		}
		request->limit_pfn = below->pfn_hi;
	}
}

/* The entry whose range or gap holds @pfn. Every page has one. */
static __always_inline struct ms_entry *owner_of(struct ms_ranges *ranges,
						 unsigned long pfn)
{
	struct rb_node *node = ranges->root.rb_node;

	for (;;) {
		if (pfn < entry_of(node)->pfn_lo)
			node = node->rb_left;
		else if (pfn > entry_of(node)->gap_hi)
			node = node->rb_right;
		else
			return entry_of(node);
	}
}

static __always_inline struct ms_entry *
ranges_remove(struct ms_ranges *ranges, unsigned long pfn, bool *deferred)
{
	struct ms_entry *entry = owner_of(ranges, pfn), *below;

	if (unlikely(pfn > entry->pfn_hi || entry == &ranges->floor))
		return NULL;
	below = entry_of(rb_prev(&entry->node));
	if (entry == ranges->highest)
		ranges->highest = below;
	if (entry == ranges->filling)
		ranges->filling = below;
	ranges->no_higher_fit.size = 0;
	ranges->last_used = NULL;
	/*
	 * Before the erase, which then finds that little has shrunk. The gap grows, but
	 * counts as no room if it has just become the highest or the filling one.
	 */
	if (change_gap(ranges, below, entry->gap_hi)) {
		if (below->own.both)
			raise_room(&below->node, ranges->root.rb_node,
				   below->own);
		else
			update_room_to_root(&below->node, ranges->root.rb_node);
	}
	rb_erase_augmented(&entry->node, &ranges->root, &room_callbacks);
	ms_count_freed(&ranges->space, entry_pages(entry));
	return entry;
}

static inline int ranges_settle(struct ms_ranges *ranges)
{
	return 0;
}

static inline struct ms_entry *
ranges_lookup(struct ms_ranges *ranges, unsigned long pfn, unsigned long *last)
{
	struct ms_entry *entry = owner_of(ranges, pfn);

	if (pfn > entry->pfn_hi) {
		*last = entry->gap_hi;
		return NULL;
	}
	*last = entry->pfn_hi;
	return entry == &ranges->floor ? MS_UNAVAILABLE : entry;
}

static inline int ranges_insert(struct ms_ranges *ranges,
				struct ms_entry *entry)
{
	/* This may cut the filling gap in two. */
	ranges->no_higher_fit.size = 0;
	insert_above(ranges, owner_of(ranges, entry->pfn_lo), entry);
	return 0;
}

#endif
