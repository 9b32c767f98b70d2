// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times each wait for mmap_lock, between its two tracepoints. Their stack addresses
 * differ, but a task waits for one lock at a time, so the frame is the task's.
 */

#include "bpf/address_space.h"
#include "bpf/calls.h"
#include "bpf/filter.h"
#include "bpf/vma_ops.h"

/* The events' arguments are the mm, perhaps a cgroup's path, and then these. */
enum lock_flag {
	IS_WRITE,
	SUCCEEDED
};

static __always_inline bool flag_of(__u64 *ctx, enum lock_flag flag)
{
	volatile __u64 *args = ctx;
	__u64 value;

	/* The kernel refuses a program that reads past the event's last argument. */
	if (bpf_core_field_exists(
		    ((struct trace_event_raw_mmap_lock_acquire_returned *)0)
			    ->__data_loc_memcg_path)) {
		value = args[2 + flag];
		keep_branch();
	} else {
		value = args[1 + flag];
	}
	return value;
}

static __always_inline __u32 tally_of(__u64 *ctx)
{
	return FUNCTION_TALLY(flag_of(ctx, IS_WRITE) ? LOCK_WRITE : LOCK_READ);
}

SEC("raw_tp/mmap_lock_start_locking")
int on_start(__u64 *ctx)
{
	struct frame *frame;

	if (!current_is_wanted())
		return 0;
	frame = frame_open(bpf_get_current_task(), LEVEL_LOCK);
	if (frame) {
		frame->start = bpf_ktime_get_ns();
	} else {
		/* Its end will be taken for a downgrade, so it is counted now, untimed. */
		struct call call = { .ctx = ctx };

		call_tally(&call, tally_of(ctx));
	}
	return 0;
}

SEC("raw_tp/mmap_lock_acquire_returned")
int on_acquired(__u64 *ctx)
{
	__u64 now = bpf_ktime_get_ns();
	struct call call = { .ctx = ctx, .sp = bpf_get_current_task() };

	/* A downgrade from writing to reading has no start, and does not wait. */
	call_find_and_leave(&call, now, LEVEL_LOCK);
	if (!call.matched)
		return 0;
	frame_charge(address_of(ctx), LEVEL_FUNCTION, shared.lock_cost_ns);
	/* Nor does a trylock that fails. */
	if (!flag_of(ctx, SUCCEEDED))
		return 0;
	if (DETAIL)
		call.counted.args[ARG_VMAS] = vmas_in(ctx[0]);
	call_tally(&call, tally_of(ctx));
	return 0;
}
