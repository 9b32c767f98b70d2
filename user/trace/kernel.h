/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_KERNEL_H
#define TRACE_KERNEL_H

/* Whether the running kernel lets us trace, and what it has. */

#include "base/error.h"
#include "ops/allocators.h"

/* Read from BTF, never guessed from the version. */
struct kernel_features {
	bool maple_tree;
	bool store_type; /* the path is known when a store starts */
	bool big_node; /* splits and rebalances go through mas_wr_bnode() */
	bool iova; /* the IOVA allocator is built in */
	const struct allocator *allocator; /* behind the DMA API */
	bool kprobe_multi; /* and its links can be asked what they missed */
	bool return_pool; /* such a link follows only so many calls at once */
	bool sleeping_spinlocks; /* PREEMPT_RT */
};

/*
 * Fails without privilege, under lockdown, or without BTF. Returns the kernel's
 * types, which the caller closes.
 */
struct kernel_types *kernel_inspect(struct kernel_features *features,
				    struct error *err);

#endif
