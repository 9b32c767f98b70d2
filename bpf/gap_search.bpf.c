// SPDX-License-Identifier: GPL-2.0-only
/* vm_unmapped_area(info), which returns an address or an error. */

#include "bpf/address_space.h"
#include "bpf/vma_ops.h"

/* The request is on the caller's stack, so it is still there at the return. */
static __always_inline void keep_request(__u64 *kept, __u64 request)
{
	struct vm_unmapped_area_info *info = (void *)request;

	kept[ARG_LENGTH] = BPF_CORE_READ(info, length);
	kept[ARG_ALIGN_MASK] = BPF_CORE_READ(info, align_mask);
	kept[ARG_LOW_LIMIT] = BPF_CORE_READ(info, low_limit);
	kept[ARG_HIGH_LIMIT] = BPF_CORE_READ(info, high_limit);
	kept[ARG_SEARCHED_VMAS] = vmas_of_current();
}

#define KEEP_SLOW_ARGS(kept, args) keep_request(kept, (args)[0])

#include "bpf/function.h"

static __always_inline __u32 path_taken(struct call *call)
{
	bool failed = IS_ERROR(call->result);

	call->counted.always_kept = failed;
	return failed ? OUTCOME_FAILED : OUTCOME_OK;
}

FUNCTION_PROGRAMS(1)
