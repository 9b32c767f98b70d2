/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_IOVA_RBTREE_HOOKS_H
#define KMOD_IOVA_RBTREE_HOOKS_H

/* For the callers of iova.c's three probed functions, inside that file and outside. */

#include "kmod/engine/hooks.h"

/* No other file includes it, as its types may be those of one of our allocators. */
#ifndef MS_CARRIED
#include <linux/iova.h>
#endif

static __always_inline bool free_iova_at_once(struct iova_domain *iovad,
					      unsigned long pfn)
{
	free_iova(iovad, pfn);
	return false;
}

/* clang-format off */
MS_HOOKED_ALLOC(struct iova *, alloc_iova, struct iova_domain,
		MS_IOVA_WHAT(MS_RBTREE, MS_CALL_ALLOC), alloc_iova)
MS_HOOKED_ALLOC(unsigned long, alloc_iova_fast, struct iova_domain,
		MS_IOVA_WHAT(MS_RBTREE, MS_CALL_ALLOC_FAST), alloc_iova_fast)
MS_HOOKED_FREE(free_iova, struct iova_domain, MS_RBTREE, free_iova_at_once)
/* clang-format on */

#endif
