/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_ROWS_H
#define KMOD_IOVA_ROWS_H

#include "kmod/allocator.h"
#include "kmod/uapi.h"

/*
 * The table of allocators: each one's number in uapi.h, and the structure that
 * its file in this folder defines. Every engine is built with them all.
 */
#define MS_ALLOCATORS(X)                  \
	X(MS_RBTREE, ms_rbtree_allocator) \
	X(MS_MAPLE, ms_maple_allocator)   \
	X(MS_AUGMENTED, ms_augmented_allocator)

#define MS_DECLARE_ALLOCATOR(number, row) \
	extern const struct ms_iova_allocator row;
MS_ALLOCATORS(MS_DECLARE_ALLOCATOR)

/*
 * Which allocator is behind the calls of ms_rbtree_allocator. It is one of ours in a
 * kernel from "maplescope build --iova".
 */
extern const enum ms_allocator ms_allocator_behind_iova_h;

extern const struct ms_job_type maple_iova_contract_tests[];

#endif
