/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_CALLS_H
#define BPF_CALLS_H

/* Times calls to a named function, by fentry and fexit or by kprobes. */

#include "bpf/frames.h"
#include "bpf/tally.h"

/* A call that has just returned. */
struct call {
	__u64 sp, result;
	/* The rest holds only if the entry was seen. */
	bool matched;
	__u32 tag, inner_calls;
	__u64 ns, inner_ns;
};

static __always_inline void call_enter(__u64 sp, enum level level, __u32 tag)
{
	struct frame *frame = frame_open(sp, level);

	if (frame) {
		frame->tag = tag;
		frame->start = bpf_ktime_get_ns();
	}
}

static __always_inline void call_leave(struct call *call, __u64 now,
				       enum level level)
{
	struct frame *frame = frame_find(call->sp, level);

	if (!frame)
		return;
	call->ns = now - frame->start;
	call->inner_ns = frame->inner_ns;
	call->inner_calls = frame->inner_calls;
	call->tag = frame->tag;
	call->matched = frame_close(frame, call->sp, level);
}

/* Tells the probed call around this one what this one's probes cost it. */
static __always_inline void call_charge(const struct call *call,
					enum level outer_level)
{
	struct frame *outer = frame_around(call->sp, outer_level);

	if (outer) {
		outer->inner_calls++;
		outer->inner_ns += shared.call_cost_ns + call->inner_ns;
	}
}

static __always_inline void call_tally(const struct call *call, __u32 index)
{
	struct tally *tally;

	if (index != TALLY_CALIBRATION && !shared.running)
		return;
	tally = tally_at(index);
	if (!tally)
		return;
	tally->count++;
	if (config.timing && call->matched)
		tally_time(tally, call->ns > call->inner_ns ?
					  call->ns - call->inner_ns :
					  0);
}

/*
 * The four programs for one function. The loader picks a pair and gives it its
 * target. NAME_entered(value) turns argument number @argument (1 or 2) into a
 * tag, and NAME_returned(call) counts the call.
 *
 * fentry and fexit get the same context, which lies on the caller's stack. A
 * kprobe sees the return address on the stack and a kretprobe sees it gone.
 */
#define CALL_PROBES(name, level, argument)                                  \
	SEC("fentry")                                                       \
	int fentry_##name(__u64 *ctx)                                       \
	{                                                                   \
		call_enter(address_of(ctx), level,                          \
			   name##_entered(                                  \
				   address_of((void *)ctx[(argument)-1]))); \
		return 0;                                                   \
	}                                                                   \
	SEC("fexit")                                                        \
	int fexit_##name(__u64 *ctx)                                        \
	{                                                                   \
		__u64 now = clock_ns(), result = 0;                         \
		struct call call = { .sp = address_of(ctx) };               \
                                                                            \
		bpf_get_func_ret(ctx, &result);                             \
		call.result = result;                                       \
		call_leave(&call, now, level);                              \
		name##_returned(&call);                                     \
		return 0;                                                   \
	}                                                                   \
	SEC("kprobe")                                                       \
	int kprobe_##name(struct pt_regs *regs)                             \
	{                                                                   \
		call_enter(PT_REGS_SP(regs), level,                         \
			   name##_entered(PT_REGS_PARM##argument(regs)));   \
		return 0;                                                   \
	}                                                                   \
	SEC("kretprobe")                                                    \
	int kretprobe_##name(struct pt_regs *regs)                          \
	{                                                                   \
		__u64 now = clock_ns();                                     \
		struct call call = { .sp = PT_REGS_SP(regs) - sizeof(long), \
				     .result = PT_REGS_RC(regs) };          \
                                                                            \
		call_leave(&call, now, level);                              \
		name##_returned(&call);                                     \
		return 0;                                                   \
	}

#endif
