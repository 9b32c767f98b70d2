/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_RANGE_WALK_H
#define BPF_RANGE_WALK_H

/*
 * Goes through the ranges in an IOVA domain's tree, to count them and the gaps
 * between them. It cannot take the lock, so it trusts nothing that it reads.
 */

#include "bpf/domain_table.h"

/* The kernel's rbtree ends with an entry here, which is no range. */
#define IOVA_ANCHOR (~0ULL)
/* No limit is higher, so that a count of pages fits a recording. */
#define HIGHEST_PFN ((1ULL << 63) - 2)
/* What the maple allocator stores over a range that is free, but not yet erased. */
#define MAPLE_IOVA_DEFERRED 1
#define MAPLE_RANGE64_SLOTS 16
#define MAPLE_ARANGE64_SLOTS 10

/* As struct rb_node. */
struct rb_links {
	__u64 parent_and_color, right, left;
};

/* What bpf_loop() hands to each step. */
struct step_context {
	struct domain *domain;
};

/* Counts the gap from the last range up to @end, which is just past it. */
static __always_inline void pass_gap(struct range_walk *walk, __u64 end)
{
	__u64 pages;

	if (end > walk->limit_pfn)
		end = walk->limit_pfn + 1;
	if (end <= walk->next_free)
		return;
	pages = end - walk->next_free;
	walk->space.pages += pages;
	if (pages > walk->space.largest_gap)
		walk->space.largest_gap = pages;
	if (pages >= walk->wanted_pages &&
	    ((end - walk->wanted_pages) & -walk->align) >= walk->next_free)
		walk->space.fits++;
}

/* Global, so that it is verified once. */
__noinline int pass_range(struct range_walk *walk, __u64 pfn_lo, __u64 pfn_hi)
{
	if (!walk || pfn_lo == IOVA_ANCHOR)
		return 0;
	if (pfn_lo < walk->last_lo || pfn_hi < pfn_lo)
		walk->broken = true;
	pass_gap(walk, pfn_lo);
	walk->last_lo = pfn_lo;
	if (pfn_hi >= walk->next_free)
		walk->next_free = pfn_hi + 1;
	walk->ranges++;
	walk->pages += pfn_hi - pfn_lo + 1;
	return 0;
}

static __always_inline void pass_entry(struct domain *domain, __u64 entry)
{
	const struct tree_layout *layout = &domain->layout.tree;

	pass_range(&domain->walk, read_word(entry + layout->pfn_lo),
		   read_word(entry + layout->pfn_hi));
}

/* Follows one link. There are two such steps for each range. */
static long step_in_rbtree(__u32 nth, struct step_context *context)
{
	struct domain *domain = context->domain;
	struct range_walk *walk = &domain->walk;
	__u64 node = walk->node, from = walk->came_from, parent, next;
	struct rb_links links;

	if (!node || walk->next_free > walk->limit_pfn) {
		walk->finished = true;
		return true;
	}
	if (bpf_probe_read_kernel(&links, sizeof(links), (void *)node))
		walk->broken = true;
	parent = links.parent_and_color & ~3ULL;
	if (from == parent && links.left) {
		next = links.left;
	} else if (from == parent || from == links.left) {
		pass_entry(domain, node - domain->layout.tree.node);
		next = links.right ?: parent;
	} else {
		walk->broken |= from != links.right;
		next = parent;
	}
	walk->came_from = node;
	walk->node = next;
	return !!walk->broken;
}

/* The array has the highest range first. */
static long step_in_array(__u32 nth, struct step_context *context)
{
	struct domain *domain = context->domain;
	const struct tree_layout *layout = &domain->layout.tree;
	__u64 count = read_word(domain->address + layout->nr_ranges);

	if (nth >= count) {
		domain->walk.finished = true;
		return true;
	}
	pass_entry(domain, read_word(domain->address + layout->array +
				     (count - 1 - nth) * sizeof(void *)));
	return !!domain->walk.broken;
}

static __always_inline void go_to_maple_root(struct domain *domain)
{
	domain->walk.node =
		read_word(domain->address + domain->layout.tree.root);
	domain->walk.node_max = ~0ULL;
	domain->walk.slot = 0;
}

/* Passes the slot of a leaf that starts at the walk's index, and ends at @last. */
static __always_inline void pass_maple_slot(struct range_walk *walk,
					    __u64 entry, __u64 last)
{
	if (entry > MAPLE_IOVA_DEFERRED)
		pass_range(walk, walk->index, last);
	/* The newest range lies in what the tree takes for a gap. */
	else if (walk->unstored_hi && walk->unstored_lo >= walk->index &&
		 walk->unstored_lo <= last)
		pass_range(walk, walk->unstored_lo, walk->unstored_hi);
	walk->index = last + 1;
}

/* Looks at one slot. After each leaf it starts from the root again, so it needs no stack. */
static long step_in_maple_tree(__u32 nth, struct step_context *context)
{
	struct domain *domain = context->domain;
	struct range_walk *walk = &domain->walk;
	__u64 type = MAPLE_NODE_TYPE(walk->node), slot = walk->slot, last,
	      entry;
	__u64 slots = type == maple_arange_64 ? MAPLE_ARANGE64_SLOTS :
						MAPLE_RANGE64_SLOTS;
	/* A node has its parent, a pivot for each slot but the last, and the slots. */
	__u64 node = walk->node & ~MAPLE_NODE_MASK;

	if (slot >= slots || type == maple_dense || type > maple_arange_64) {
		walk->broken = true;
		return true;
	}
	last = read_word(node + (1 + slot) * sizeof(long));
	entry = read_word(node + (slots + slot) * sizeof(long));
	if (slot == slots - 1 || (slot && !last))
		last = walk->node_max;
	walk->slot++;
	if (last < walk->index)
		return false;
	if (type != maple_leaf_64) {
		walk->node = entry;
		walk->node_max = last;
		walk->slot = 0;
		return false;
	}
	pass_maple_slot(walk, entry, last);
	walk->finished = last == ~0ULL;
	if (last == walk->node_max)
		go_to_maple_root(domain);
	return walk->finished || walk->broken;
}

static __always_inline void walk_maple_allocator(struct step_context *context,
						 __u32 most_steps)
{
	struct domain *domain = context->domain;
	const struct tree_layout *layout = &domain->layout.tree;
	struct range_walk *walk = &domain->walk;
	__u64 unstored = read_word(domain->address + layout->unstored);

	go_to_maple_root(domain);
	if (unstored) {
		walk->unstored_lo = read_word(unstored + layout->pfn_lo);
		walk->unstored_hi = read_word(unstored + layout->pfn_hi);
	}
	if (walk->node)
		bpf_loop(most_steps, step_in_maple_tree, context, 0);
	else
		bpf_loop(most_steps, step_in_array, context, 0);
	/* It counts its pages itself, which shows whether any were missed. */
	if (walk->pages != read_word(domain->address + layout->nr_pages))
		walk->broken = true;
}

/*
 * Fills in the domain's walk, for a request of @pages up to @limit_pfn. The caller has
 * made the domain busy. Returns whether it got to the end within @most_steps.
 */
__noinline int walk_ranges(struct domain *domain, __u64 pages, __u64 limit_pfn,
			   int size_aligned, __u32 most_steps)
{
	struct step_context context = { domain };
	struct range_walk *walk;
	__u64 root;

	if (!domain)
		return false;
	context.domain = domain;
	walk = &domain->walk;
	__builtin_memset(walk, 0, sizeof(*walk));
	walk->wanted_pages = pages;
	walk->limit_pfn = limit_pfn;
	walk->next_free =
		read_word(domain->address + domain->layout.tree.start_pfn);
	/* The power of two at or above the size. */
	walk->align = size_aligned ? pages - 1 : 0;
	for (int shift = 1; shift < 64; shift *= 2)
		walk->align |= walk->align >> shift;
	walk->align++;

	root = domain->address + domain->layout.tree.root;
	if (domain->layout.tree.kind == RANGE_TREE_RED_BLACK) {
		walk->node = read_word(root);
		bpf_loop(most_steps, step_in_rbtree, &context, 0);
	} else if (domain->layout.tree.kind == RANGE_TREE_MAPLE) {
		walk_maple_allocator(&context, most_steps);
	}
	pass_gap(walk, ~0ULL);
	return walk->finished && !walk->broken;
}

#endif
