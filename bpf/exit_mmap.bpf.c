// SPDX-License-Identifier: GPL-2.0-only
/* exit_mmap(mm), which cannot fail. */

#include "bpf/address_space.h"
#include "bpf/function.h"
#include "bpf/vma_ops.h"

/* It frees the VMAs, but leaves their number in the mm, which outlives it. */
static __always_inline __u32 path_taken(struct call *call)
{
	if (DETAIL)
		call->counted.args[ARG_VMAS] = vmas_in(call->counted.args[0]);
	return OUTCOME_OK;
}

FUNCTION_PROGRAMS(1)
