/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_ROWS_H
#define KMOD_IOVA_ROWS_H

#include "kmod/allocator.h"

/*
 * The table of allocators: each one's number in uapi.h, and the structure that
 * its file in this folder defines. Every engine has them all.
 *
 * For probes to find an allocator called NAME, it has three MS_PROBED functions
 * like those in maple.c: MS_OWN(NAME_alloc_iova), MS_OWN(NAME_alloc_iova_fast)
 * and MS_OWN(NAME_free_iova). Every call to those goes through kmod/engine/hooks.h.
 */
#define MS_ALLOCATORS(X)                  \
	X(MS_RBTREE, ms_rbtree_allocator) \
	X(MS_MAPLE, ms_maple_allocator)

#define MS_DECLARE_ALLOCATOR(number, row) \
	extern const struct ms_iova_allocator row;
MS_ALLOCATORS(MS_DECLARE_ALLOCATOR)

#endif
