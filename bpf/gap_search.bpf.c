// SPDX-License-Identifier: GPL-2.0-only
/* vm_unmapped_area(info), which returns an address or an error. */

#include "bpf/address_space.h"
#include "bpf/function.h"
#include "bpf/vma_ops.h"

/* The request is on the caller's stack, so it is still there at the return. */
static __always_inline void keep_request(struct counted_event *counted)
{
	struct vm_unmapped_area_info *info = (void *)counted->args[0];

	counted->args[ARG_LENGTH] = BPF_CORE_READ(info, length);
	counted->args[ARG_ALIGN_MASK] = BPF_CORE_READ(info, align_mask);
	counted->args[ARG_LOW_LIMIT] = BPF_CORE_READ(info, low_limit);
	counted->args[ARG_HIGH_LIMIT] = BPF_CORE_READ(info, high_limit);
	counted->args[ARG_SEARCHED_VMAS] = vmas_of_current();
}

static __always_inline __u32 path_taken(struct call *call)
{
	bool failed = IS_ERROR(call->result);

	if (DETAIL && config.slow_ns) {
		call->counted.always_kept = failed;
		keep_request(&call->counted);
	}
	return failed ? OUTCOME_FAILED : OUTCOME_OK;
}

FUNCTION_PROGRAMS(1)
