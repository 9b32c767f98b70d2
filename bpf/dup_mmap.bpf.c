// SPDX-License-Identifier: GPL-2.0-only
/* dup_mmap(new mm, old mm), which returns 0 or an error. */

/* Where dup_mmap() is inlined, its stack is taken at another function's entry. */
#define ENDED_IN_CALLER 2
#define CALLER_IN_REGISTER(counted) ((counted)->args[ENDED_IN_CALLER])

#include "bpf/address_space.h"
#include "bpf/function.h"
#include "bpf/vma_ops.h"

/* By height. See user/trace/probe/fork_cost.c, which fills it. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, NR_HEIGHTS);
	__type(key, __u32);
	__type(value, __u64);
} vma_costs SEC(".maps");

static __always_inline __u32 height_of_current(void)
{
	struct task_struct *task = (void *)bpf_get_current_task();

	return MT_HEIGHT(BPF_CORE_READ(task, mm, mm_mt.ma_flags));
}

/* Never attached: the loader runs it, to learn about its own tree. */
SEC("raw_tp")
int own_height(void *ctx)
{
	return height_of_current();
}

/*
 * Each VMA that is copied takes one store. Taking their probes' cost off here, all at
 * once, spares every other store a search for the call around it.
 */
static __always_inline void discount_stores(struct call *call, __u64 vmas)
{
	__u32 height = height_of_current();
	__u64 *cost = bpf_map_lookup_elem(&vma_costs, &height);

	call->counted.args[ARG_VMAS] = vmas;
	if (cost)
		call->counted.ns = sub_or_zero(
			call->counted.ns, vmas * *cost / VMA_COST_UNITS_PER_NS);
}

static __always_inline __u32 path_taken(struct call *call)
{
#ifdef LINK_REGISTER
	call->counted.args[ENDED_IN_CALLER] = 0;
#endif
	discount_stores(call, vmas_in(call->counted.args[0]));
	return (int)call->result ? OUTCOME_FAILED : OUTCOME_OK;
}

FUNCTION_PROGRAMS(1)

/*
 * Where dup_mmap() is inlined, what is left of it is this, in one caller:
 *
 *	uprobe_start_dup_mmap();
 *	if (the copy fails)
 *		mmput(new mm);		which calls exit_mmap()
 *	uprobe_end_dup_mmap();
 */

/* The frame's tag. That of any other function's frame is 0. */
enum {
	COPYING = 1,
	COPY_FAILED
};

/* The frame's args, once the copy has failed. */
enum {
	FAILED_AFTER_VMAS,
	FAILED_AFTER_NS
};

static __always_inline void copy_started(void *ctx, enum call_method method,
					 __u64 sp, __u64 unused)
{
	struct frame *frame = frame_open(sp, LEVEL_FUNCTION);

	if (frame) {
		frame->tag = COPYING;
		frame->start = bpf_ktime_get_ns();
	}
}

static __always_inline void teardown_started(void *ctx, enum call_method method,
					     __u64 sp, __u64 mm)
{
	struct frame *frame = frame_around(sp, LEVEL_FUNCTION);

	/* If exit_mmap() is being timed too, the nearest frame may be its own. */
	if (frame && frame->tag != COPYING)
		frame = frame_around((frame->owner | LEVEL_MASK) + 1,
				     LEVEL_FUNCTION);
	if (!frame || frame->tag != COPYING)
		return;
	frame->tag = COPY_FAILED;
	frame->args[FAILED_AFTER_NS] =
		sub_or_zero(bpf_ktime_get_ns() - frame->start, frame->inner_ns);
	frame->args[FAILED_AFTER_VMAS] = vmas_in(mm);
}

static __always_inline void copy_ended(void *ctx, enum call_method method,
				       __u64 sp, __u64 unused)
{
	struct call call = { .ctx = ctx, .method = method, .sp = sp };
	bool failed;

	call_find_and_leave(&call, bpf_ktime_get_ns(), LEVEL_FUNCTION);
	if (!current_is_wanted())
		return;
	failed = call.tag == COPY_FAILED;
	if (failed)
		call.counted.ns = call.counted.args[FAILED_AFTER_NS];
#ifdef LINK_REGISTER
	call.counted.args[ENDED_IN_CALLER] =
		method == BY_KPROBE ? LINK_REGISTER((struct pt_regs *)ctx) : 0;
#endif
	discount_stores(&call, failed ? call.counted.args[FAILED_AFTER_VMAS] :
					vmas_of_current());
	call_tally(&call, FUNCTION_TALLY(failed ? OUTCOME_FAILED : OUTCOME_OK));
}

ENTRY_PROGRAMS(copy_start, 0, copy_started)
ENTRY_PROGRAMS(teardown, 1, teardown_started)
ENTRY_PROGRAMS(copy_end, 0, copy_ended)
