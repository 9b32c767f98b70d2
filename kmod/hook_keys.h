/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_HOOK_KEYS_H
#define KMOD_HOOK_KEYS_H

/*
 * A carried engine NAME has four tracepoints, its hooks. They are part of the
 * module's interface.
 *
 *	NAME__store_begin(sp, what, wr_mas, 0, 0)	NAME__store_end(sp, what, 0)
 *	NAME__iova_begin(sp, what, domain, size, limit)	NAME__iova_end(sp, what, result)
 *
 * @sp is a stack address, and the same at both ends. For a store, @what is its
 * enum path_kind. For a free, @size is the page that it names.
 */

enum ms_iova_call {
	MS_CALL_ALLOC,
	MS_CALL_ALLOC_FAST,
	MS_CALL_FREE,
	MS_NR_IOVA_CALLS,
};

/* The @what of an IOVA call; @allocator is an enum ms_allocator. */
#define MS_IOVA_WHAT(allocator, call) ((allocator) << 2 | (call))
#define MS_WHAT_ALLOCATOR(what) ((what) >> 2 & 0x3f)
#define MS_WHAT_CALL(what) ((what)&3)
/* This bit has an allocation's last argument: size_aligned, or flush_rcache. */
#define MS_WHAT_FLAG_SHIFT 8

/* The @what of the calls to an empty function that the job MS_HOOK_JOB makes. */
#define MS_WHAT_NOTHING 0xfc
#define MS_HOOK_JOB "hook-cost"

/*
 * A workload reports each step in the life of its trees, whatever their engine, to
 *
 *	maplescope_job_tree(step, tree, ma_flags, first, last, path)
 */
enum ms_tree_step {
	MS_TREE_CREATED, /* @first points to the engine's name */
	MS_TREE_CLONED, /* @first is the original */
	MS_TREE_SET,
	MS_TREE_CLEARED,
	MS_TREE_DESTROYED,
};

#endif
