// SPDX-License-Identifier: GPL-2.0-only
/* vm_unmapped_area(info), which returns an address or an error. */

#include "bpf/address_space.h"
#include "bpf/vma_ops.h"

/* The frame's args. */
enum {
	REQUEST,
	RUN_DELAY_AT_ENTRY
};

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

#define KEEP_SLOW_ARGS(kept, args) keep_request(kept, (args)[REQUEST])

#include "bpf/function.h"

static __always_inline void search_entered(const struct entry *entry,
					   struct frame *frame, int unused)
{
	function_entered(entry, frame, unused);
	frame->args[RUN_DELAY_AT_ENTRY] = run_delay_ns();
}

/*
 * The scheduler dates a wait from the last tick or wake-up, so it can overstate the wait
 * by about this much. Taking a wait off never leaves a search shorter than this.
 */
#define WAIT_ERROR_NS 5000

/* On a busy machine, a quick search that is preempted would pass for a stall. */
static __always_inline void discount_preemption(struct counted_event *counted)
{
	__u64 preempted_ns = run_delay_ns() - counted->args[RUN_DELAY_AT_ENTRY];

	/* A far longer wait came in one of these programs, outside the timed part. */
	if (counted->ns <= WAIT_ERROR_NS || preempted_ns > 2 * counted->ns)
		return;
	counted->ns = sub_or_zero(counted->ns, preempted_ns);
	if (counted->ns < WAIT_ERROR_NS)
		counted->ns = WAIT_ERROR_NS;
}

static __always_inline __u32 path_taken(struct call *call)
{
	bool failed = IS_ERROR(call->result);

	discount_preemption(&call->counted);
	call->counted.always_kept = failed;
	return failed ? OUTCOME_FAILED : OUTCOME_OK;
}

CALL_PROGRAMS(function, LEVEL_FUNCTION, 1, READS_RESULT, search_entered,
	      function_returned, 0)
