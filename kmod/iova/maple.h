/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_MAPLE_H
#define KMOD_IOVA_MAPLE_H

/* How the maple IOVA allocator uses its tree. Its contract tests do the same. */

#include <linux/preempt.h>
#include <linux/version.h>

#include "kmod/engine/this_engine.h"

/* What the tree holds for a range that has been freed but could not be erased. */
#define MAPLE_IOVA_DEFERRED xa_mk_value(0)

/*
 * From 6.18, mas_preallocate() takes a slab sheaf under a lock that leaves interrupts
 * on, so a handler must not call it. A carried engine has no real sheaves, and
 * PREEMPT_RT runs handlers in threads.
 */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 18, 0) && !defined(MS_CARRIED) && \
	!defined(CONFIG_PREEMPT_RT)
#define MAPLE_IOVA_NO_NODES_IN_INTERRUPTS true
#else
#define MAPLE_IOVA_NO_NODES_IN_INTERRUPTS false
#endif

extern const struct ms_job_type maple_iova_contract_tests[];

/* The allocator's one way of writing to its tree. A failure changes nothing. */
static inline int maple_iova_store(struct ma_state *mas, void *entry)
{
	int error;

	if (MAPLE_IOVA_NO_NODES_IN_INTERRUPTS && unlikely(!in_task()) &&
	    entry != MAPLE_IOVA_DEFERRED)
		return -ENOMEM;
	/* mas_store_gfp() warns when it fails under an external lock. */
	error = mas_preallocate(mas, entry, GFP_ATOMIC | __GFP_NOWARN);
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
