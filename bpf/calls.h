/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_CALLS_H
#define BPF_CALLS_H

/* Times calls to a named function, by fentry and fexit or by kprobes. */

#include "bpf/collect.h"
#include "bpf/frames.h"
#include "bpf/tally.h"

/* A call that is starting. Under fentry its pointers may be followed directly. */
struct entry {
	bool by_kprobe;
	__u64 args[3];
};

/* A call that has just returned. */
struct call {
	void *ctx;
	bool by_kprobe;
	__u64 sp, result;
	/* The rest holds only if the entry was seen. */
	bool matched;
	__u32 tag, inner_calls;
	__u64 inner_ns;
	struct counted_event counted;
};

/* For the text of a slow event. */
static __always_inline void keep_arguments(const struct entry *entry,
					   struct frame *frame)
{
	for (int i = 0; DETAIL && i < 3; i++)
		frame->args[i] = address_of((void *)entry->args[i]);
}

/* Fills in @call from its frame, and closes that. False if the entry was not seen. */
static __always_inline bool call_leave(struct call *call, __u64 now,
				       enum level level)
{
	struct frame *frame = frame_find(call->sp, level);

	if (!frame)
		return false;
	call->counted.ns = now - frame->start;
	if (DETAIL) {
		__builtin_memcpy(call->counted.args, frame->args,
				 sizeof(frame->args));
		call->counted.wait_ns = frame->wait_ns;
	}
	call->inner_ns = frame->inner_ns;
	call->inner_calls = frame->inner_calls;
	call->tag = frame->tag;
	if (call->inner_ns) {
		barrier_var(call->inner_ns);
		call->counted.ns =
			sub_or_zero(call->counted.ns, call->inner_ns);
	}
	return frame_close(frame, call->sp, level);
}

/* @returned is inlined twice, so that neither copy has to test call->matched. */
#define CALL_FINISH(seen, now, level, returned, variant) \
	do {                                             \
		struct call unseen = seen;               \
                                                         \
		if (call_leave(&seen, now, level)) {     \
			seen.matched = true;             \
			returned(&seen, variant);        \
		} else {                                 \
			returned(&unseen, variant);      \
		}                                        \
	} while (0)

/* Before the start and after the stop it does the same work, on TALLY_CALIBRATION. */
static __always_inline void call_tally(struct call *call, __u32 index)
{
	struct tally *tally = tally_at(index & shared.running);

	if (!tally)
		return;
	if (!call->matched || !tally_time(tally, call->counted.ns))
		tally->untimed++;
	if (DETAIL) {
		struct counted_event counted = call->counted;

		counted.tally = index;
		counted.timed = call->matched;
		collect_details(call->ctx, &counted);
	}
}

/* How long the current task has waited for a CPU so far, in units that fit a tag. */
#define RUN_DELAY_UNIT_NS 1024

static __always_inline __u32 run_delay(void)
{
	struct task_struct *current = bpf_get_current_task_btf();

	if (!DETAIL || !bpf_core_field_exists(current->sched_info.run_delay))
		return 0;
	return current->sched_info.run_delay / RUN_DELAY_UNIT_NS;
}

/* What this call's probes added. Taking a stack varies too much to calibrate, so it is timed. */
static __always_inline __u64 call_cost(const struct call *call,
				       __u64 calibrated_ns, __u64 detail_start)
{
	return calibrated_ns + call->inner_ns + detail_clock() - detail_start;
}

#define READS_RESULT true
#define IGNORES_RESULT false

/*
 * The four programs for one function, which has at least @nr_args arguments.
 * The loader picks a pair and gives it its target. @entered(entry, frame, @variant)
 * fills in the frame's tag, and @returned(call, @variant) counts the call.
 *
 * fentry and fexit get the same context, which lies on the caller's stack. A
 * return kprobe's stack pointer differs from its entry's by a constant, which
 * depends on how the kernel hooks returns, and which calibration learns.
 */
#define CALL_PROGRAMS(name, level, nr_args, reads_result, entered, returned, \
		      variant)                                               \
	SEC("fentry")                                                        \
	int fentry_##name(__u64 *ctx)                                        \
	{                                                                    \
		struct frame *frame = frame_open(address_of(ctx), level);    \
		struct entry entry = { false,                                \
				       { (nr_args) > 0 ? ctx[0] : 0,         \
					 (nr_args) > 1 ? ctx[1] : 0,         \
					 (nr_args) > 2 ? ctx[2] : 0 } };     \
                                                                             \
		if (frame) {                                                 \
			entered(&entry, frame, variant);                     \
			frame->start = bpf_ktime_get_ns();                   \
		}                                                            \
		return 0;                                                    \
	}                                                                    \
	SEC("fexit")                                                         \
	int fexit_##name(__u64 *ctx)                                         \
	{                                                                    \
		__u64 now = bpf_ktime_get_ns(), result = 0;                  \
		struct call call = { .ctx = ctx, .sp = address_of(ctx) };    \
                                                                             \
		if (reads_result)                                            \
			bpf_get_func_ret(ctx, &result);                      \
		call.result = result;                                        \
		CALL_FINISH(call, now, level, returned, variant);            \
		return 0;                                                    \
	}                                                                    \
	SEC("kprobe")                                                        \
	int kprobe_##name(struct pt_regs *regs)                              \
	{                                                                    \
		struct frame *frame = frame_open(PT_REGS_SP(regs), level);   \
		struct entry entry = { true,                                 \
				       { PT_REGS_PARM1(regs),                \
					 PT_REGS_PARM2(regs),                \
					 PT_REGS_PARM3(regs) } };            \
                                                                             \
		if (frame) {                                                 \
			entered(&entry, frame, variant);                     \
			frame->start = bpf_ktime_get_ns();                   \
		}                                                            \
		return 0;                                                    \
	}                                                                    \
	SEC("kretprobe")                                                     \
	int kretprobe_##name(struct pt_regs *regs)                           \
	{                                                                    \
		__u64 now = bpf_ktime_get_ns();                              \
		struct call call = { .ctx = regs,                            \
				     .by_kprobe = true,                      \
				     .sp = PT_REGS_SP(regs) +                \
					   shared.return_sp_offset,          \
				     .result = PT_REGS_RC(regs) };           \
                                                                             \
		CALL_FINISH(call, now, level, returned, variant);            \
		return 0;                                                    \
	}

/* Calibration does what alloc_iova's programs do, for a function that does nothing. */
static __always_inline void
calibration_entered(const struct entry *entry, struct frame *frame, int variant)
{
	frame->tag = 0;
	if (entry->by_kprobe)
		shared.calibration_entry_sp = frame->owner & ~LEVEL_MASK;
}

/* A difference of a page or more means that the entry was another task's. */
static __always_inline void learn_return_offset(const struct call *call)
{
	__s64 error = shared.calibration_entry_sp - call->sp;

	if (error > -STACK_PAGE && error < STACK_PAGE)
		shared.return_sp_offset += error;
}

static __always_inline void calibration_returned(struct call *call, int variant)
{
	__u64 start = detail_clock();

	if (call->by_kprobe && !call->matched)
		learn_return_offset(call);
	call_tally(call, TALLY_CALIBRATION);
	frame_charge(call->sp, LEVEL_IOVA_CACHE, call_cost(call, 0, start));
}

CALL_PROGRAMS(calibration, LEVEL_IOVA_TREE, 1, READS_RESULT,
	      calibration_entered, calibration_returned, 0)

#endif
