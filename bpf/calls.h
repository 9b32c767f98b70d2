/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_CALLS_H
#define BPF_CALLS_H

/* Times calls to a named function, by fentry and fexit or by kprobes. */

#include "bpf/explain.h"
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
	struct occurrence what;
};

/* False if the entry was not seen. */
static __always_inline bool call_leave(struct call *call, __u64 now,
				       enum level level)
{
	struct frame *frame = frame_find(call->sp, level);

	if (!frame)
		return false;
	call->what.ns = now - frame->start;
	if (DETAIL) {
		__builtin_memcpy(call->what.args, frame->args,
				 sizeof(frame->args));
		call->what.wait_ns = frame->wait_ns;
	}
	call->inner_ns = frame->inner_ns;
	call->inner_calls = frame->inner_calls;
	call->tag = frame->tag;
	if (call->inner_ns) {
		barrier_var(call->inner_ns);
		call->what.ns = less(call->what.ns, call->inner_ns);
	}
	return frame_close(frame, call->sp, level);
}

/* Two copies of @returned, so that the usual one need not ask again. */
#define CALL_FINISH(seen, now, level, returned, which) \
	do {                                           \
		struct call unseen = seen;             \
                                                       \
		if (call_leave(&seen, now, level)) {   \
			seen.matched = true;           \
			returned(&seen, which);        \
		} else {                               \
			returned(&unseen, which);      \
		}                                      \
	} while (0)

/* Before the start and after the stop the probe does the same work, to no effect. */
static __always_inline void call_tally(struct call *call, __u32 index)
{
	struct tally *tally = tally_at(index & shared.running);

	if (!tally)
		return;
	tally->count++;
	if (call->matched && config.timing)
		tally_time(tally, call->what.ns);
	if (DETAIL) {
		struct occurrence what = call->what;

		what.tally = index;
		what.timed = call->matched;
		explain(call->ctx, &what);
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

/*
 * The four programs for one function, which has at least @nr_args arguments.
 * The loader picks a pair and gives it its target. @entered(entry, frame, @which)
 * fills in the frame's tag, and @returned(call, @which) counts the call.
 *
 * fentry and fexit get the same context, which lies on the caller's stack. A
 * return kprobe's stack pointer differs from its entry's by a constant, which
 * depends on how the kernel hooks returns, and which the idle probes learn.
 */
#define CALL_PROBES(name, level, nr_args, entered, returned, which)          \
	SEC("fentry")                                                        \
	int fentry_##name(__u64 *ctx)                                        \
	{                                                                    \
		struct frame *frame = frame_open(address_of(ctx), level);    \
		struct entry entry = { false,                                \
				       { ctx[0], (nr_args) > 1 ? ctx[1] : 0, \
					 (nr_args) > 2 ? ctx[2] : 0 } };     \
                                                                             \
		if (frame) {                                                 \
			entered(&entry, frame, which);                       \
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
		if ((level) != LEVEL_STORE)                                  \
			bpf_get_func_ret(ctx, &result);                      \
		call.result = result;                                        \
		CALL_FINISH(call, now, level, returned, which);              \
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
			entered(&entry, frame, which);                       \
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
		CALL_FINISH(call, now, level, returned, which);              \
		return 0;                                                    \
	}

/* What alloc_iova's probes do, for a function that does nothing. */
static __always_inline void idle_entered(const struct entry *entry,
					 struct frame *frame, int which)
{
	frame->tag = 0;
	if (entry->by_kprobe)
		shared.idle_entry_sp = frame->owner & ~LEVEL_MASK;
}

/* Another task's call would be on another stack. */
static __always_inline void learn_return_offset(const struct call *call)
{
	__s64 error = shared.idle_entry_sp - call->sp;

	if (error > -STACK_PAGE && error < STACK_PAGE)
		shared.return_sp_offset += error;
}

static __always_inline void idle_returned(struct call *call, int which)
{
	__u64 start = detail_clock();

	if (call->by_kprobe && !call->matched)
		learn_return_offset(call);
	call_tally(call, TALLY_CALIBRATION);
	frame_charge(call->sp, LEVEL_IOVA_CACHE, call_cost(call, 0, start));
}

CALL_PROBES(idle, LEVEL_IOVA_TREE, 1, idle_entered, idle_returned, 0)

#endif
