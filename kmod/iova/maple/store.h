/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_MAPLE_STORE_H
#define KMOD_IOVA_MAPLE_STORE_H

/* How the maple IOVA allocator uses its tree. Its contract tests do the same. */

#include <linux/maple_tree.h>
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/slab.h>
#include <linux/version.h>

#include "kmod/iova/space.h"

/* What the tree holds for a range that has been freed but could not be erased. */
#define MAPLE_IOVA_DEFERRED MS_UNAVAILABLE

/*
 * From 6.18, mas_preallocate() takes a slab sheaf under a lock that leaves interrupts
 * on, so a handler must not let it. A carried engine has no real sheaves, and
 * PREEMPT_RT runs handlers in threads.
 */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 18, 0) && !defined(MS_CARRIED) && \
	!defined(CONFIG_PREEMPT_RT)
#define MAPLE_IOVA_SHEAVES_UNSAFE_IN_INTERRUPTS 1
#else
#define MAPLE_IOVA_SHEAVES_UNSAFE_IN_INTERRUPTS 0
#endif

#if MAPLE_IOVA_SHEAVES_UNSAFE_IN_INTERRUPTS && !defined(MODULE)
#define MAPLE_IOVA_NO_NODES_IN_INTERRUPTS false

/* "maplescope build" takes the "static" off this. */
extern struct kmem_cache *maple_node_cache;

/* A sheaf of more than its cache's capacity, 32, is made and freed without that lock. */
#define OVERSIZE_SHEAF_NODES 33

/* Interrupts are off in every user. */
static DEFINE_PER_CPU(struct slab_sheaf *, spare_sheaf);

/* A store uses up the sheaf that it is given, so only those that take nodes get it. */
static noinline int preallocate_in_interrupt(struct ma_state *mas, void *entry,
					     gfp_t gfp)
{
	struct slab_sheaf **spare = this_cpu_ptr(&spare_sheaf);
	int error;

	if (entry == MAPLE_IOVA_DEFERRED)
		return mas_preallocate(mas, entry, gfp);
	mas->sheaf = *spare ?:
			      kmem_cache_prefill_sheaf(maple_node_cache, gfp,
						       OVERSIZE_SHEAF_NODES);
	*spare = NULL;
	if (!mas->sheaf)
		return -ENOMEM;
	error = mas_preallocate(mas, entry, gfp);
	if (!error &&
	    (mas->store_type == wr_exact_fit || mas->store_type == wr_append ||
	     mas->store_type == wr_slot_store ||
	     mas->store_type == wr_node_store))
		swap(*spare, mas->sheaf);
	return error;
}
#else
/* Modules cannot make sheaves. */
#define MAPLE_IOVA_NO_NODES_IN_INTERRUPTS \
	MAPLE_IOVA_SHEAVES_UNSAFE_IN_INTERRUPTS

static inline int preallocate_in_interrupt(struct ma_state *mas, void *entry,
					   gfp_t gfp)
{
	return entry == MAPLE_IOVA_DEFERRED ? mas_preallocate(mas, entry, gfp) :
					      -ENOMEM;
}
#endif

/* The allocator's one way of writing to its tree. A failure changes nothing. */
static inline int maple_iova_store(struct ma_state *mas, void *entry)
{
	const gfp_t gfp = GFP_ATOMIC | __GFP_NOWARN;
	int error;

	/* mas_store_gfp() warns when it fails under an external lock. */
	if (MAPLE_IOVA_SHEAVES_UNSAFE_IN_INTERRUPTS && unlikely(!in_task()))
		error = preallocate_in_interrupt(mas, entry, gfp);
	else
		error = mas_preallocate(mas, entry, gfp);
	if (likely(!error))
		mas_store_prealloc(mas, entry);
	return error;
}

static inline void maple_iova_tree_init(struct maple_tree *tree,
					spinlock_t *lock)
{
	/* The tree's own lock does not disable interrupts. */
	mt_init_flags(tree, MT_FLAGS_ALLOC_RANGE | MT_FLAGS_LOCK_EXTERN);
	mt_set_external_lock(tree, lock);
}

#endif
