/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_CALLS_H
#define BPF_CALLS_H

/* Times calls to a named function, by fentry and fexit, by kprobes, or by an engine's hooks. */

#include "bpf/collect.h"
#include "bpf/frames.h"
#include "bpf/tally.h"
#include "kmod/hook_keys.h"

/* A call that is starting. Under fentry its pointers may be followed directly. */
struct entry {
	enum call_method method;
	__u64 args[4];
};

/* A call that has just returned. */
struct call {
	void *ctx;
	enum call_method method;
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

/* Fills in @call from @frame, and closes that. False if the frame is not the call's. */
static __always_inline bool call_leave(struct call *call, struct frame *frame,
				       __u64 now, enum level level)
{
	__u64 start = frame->start, inner_ns = frame->inner_ns;
	__u32 tag = frame->tag, inner_calls = frame->inner_calls;

	if (DETAIL || level == LEVEL_FUNCTION) {
		__builtin_memcpy(call->counted.args, frame->args,
				 sizeof(frame->args));
		call->counted.wait_ns = frame->wait_ns;
	}
	if (unlikely(!frame_close(frame, call->sp, level)))
		return false;
	call->matched = true;
	call->tag = tag;
	call->inner_calls = inner_calls;
	call->inner_ns = inner_ns;
	call->counted.ns = now - start;
	if (unlikely(inner_ns)) {
		keep_branch();
		call->counted.ns = sub_or_zero(call->counted.ns, inner_ns);
	}
	return true;
}

/* The same for a call that does not have the first frame of its set. */
static __always_inline void call_find_and_leave(struct call *call, __u64 now,
						enum level level)
{
	struct frame *frame;

	/* Or clang would keep what it has computed from this, at a cost to the usual case. */
	barrier_var(call->sp);
	frame = frame_find(call->sp, level);
	if (frame)
		call_leave(call, frame, now, level);
	barrier_var(call->sp);
}

/* @returned is inlined twice, so that the usual case tests nothing again. */
#define CALL_FINISH(call, now, level, returned, variant)              \
	do {                                                          \
		if (call_leave(&call, frame_set(call.sp, level), now, \
			       level)) {                              \
			returned(&call, variant);                     \
		} else {                                              \
			call_find_and_leave(&call, now, level);       \
			returned(&call, variant);                     \
		}                                                     \
	} while (0)

/*
 * Before the start and after the stop it does the same work, on TALLY_CALIBRATION.
 * With DETAIL it completes call->counted, and returns what collect_details() does.
 */
static __always_inline __u64 call_tally(struct call *call, __u32 index)
{
	struct counted_event *counted = &call->counted;
	struct tally *tally = tally_at(index & shared.running);

	if (DETAIL) {
		counted->tally = index;
		counted->timed = call->matched;
	}
	if (!tally)
		return 0;
	if (!call->matched || !tally_time(tally, call->counted.ns))
		tally->untimed++;
	return collect_details(call->ctx, counted);
}

/* How long the current task has waited for a CPU so far; 0 without CONFIG_SCHED_INFO. */
static __always_inline __u64 run_delay_ns(void)
{
	if (!bpf_core_field_exists(
		    ((struct task_struct *)0)->sched_info.run_delay))
		return 0;
	return bpf_get_current_task_btf()->sched_info.run_delay;
}

/* The same for --stacks and --slow, in units that fit a tag. */
#define RUN_DELAY_UNIT_NS 1024

static __always_inline __u32 run_delay(void)
{
	return DETAIL ? run_delay_ns() / RUN_DELAY_UNIT_NS : 0;
}

/* Charges this call's probes to the call of @level around it, and returns that. */
static __always_inline struct frame *
call_charge(const struct call *call, enum level level,
	    const __u64 costs_ns[NR_CALL_METHODS])
{
	struct frame *outer = frame_around(call->sp, level);

	if (outer)
		frame_add_inner(outer, costs_ns[call->method] + call->inner_ns);
	return outer;
}

/* How fexit gets a result: not at all, by asking, or from after @count arguments. */
#define IGNORES_RESULT (-1)
#define READS_RESULT 0
#define RESULT_AFTER(count) (count)

static __always_inline __u64 result_of(__u64 *ctx, int how)
{
	__u64 result;

	if (how == IGNORES_RESULT)
		return 0;
	/* A later kernel may add an argument. */
	if (how != READS_RESULT && likely(bpf_get_func_arg_cnt(ctx) == how))
		return address_of((void *)ctx[how]);
	result = 0;
	bpf_get_func_ret(ctx, &result);
	return result;
}

/*
 * The four programs for one function, which has at least @nr_args arguments.
 * The loader picks a pair and gives it its target. @entered(entry, frame, @variant)
 * fills in the frame's tag, and @returned(call, @variant) counts the call.
 *
 * fentry and fexit get the same context, which lies on the caller's stack. A
 * return kprobe's stack address differs from its entry's by a constant, which
 * depends on how the kernel hooks returns, and which calibration learns.
 */
#define CALL_PROGRAMS(name, level, nr_args, reads_result, entered, returned,   \
		      variant)                                                 \
	SEC("fentry")                                                          \
	int fentry_##name(__u64 *ctx)                                          \
	{                                                                      \
		struct frame *frame = frame_open(address_of(ctx), level);      \
		struct entry entry = { BY_FENTRY,                              \
				       { (nr_args) > 0 ? ctx[0] : 0,           \
					 (nr_args) > 1 ? ctx[1] : 0,           \
					 (nr_args) > 2 ? ctx[2] : 0,           \
					 (nr_args) > 3 ? ctx[3] : 0 } };       \
                                                                               \
		if (frame) {                                                   \
			entered(&entry, frame, variant);                       \
			frame->start = bpf_ktime_get_ns();                     \
		}                                                              \
		return 0;                                                      \
	}                                                                      \
	SEC("fexit")                                                           \
	int fexit_##name(__u64 *ctx)                                           \
	{                                                                      \
		__u64 now = bpf_ktime_get_ns();                                \
		struct call call = { .ctx = ctx,                               \
				     .result = result_of(ctx, reads_result) }; \
                                                                               \
		call.sp = address_of(ctx);                                     \
		CALL_FINISH(call, now, level, returned, variant);              \
		return 0;                                                      \
	}                                                                      \
	SEC("kprobe")                                                          \
	int kprobe_##name(struct pt_regs *regs)                                \
	{                                                                      \
		struct frame *frame =                                          \
			frame_open(KPROBE_STACK_ADDRESS(regs), level);         \
		struct entry entry = {                                         \
			BY_KPROBE,                                             \
			{ PT_REGS_PARM1(regs), PT_REGS_PARM2(regs),            \
			  PT_REGS_PARM3(regs), PT_REGS_PARM4(regs) }           \
		};                                                             \
                                                                               \
		if (frame) {                                                   \
			entered(&entry, frame, variant);                       \
			frame->start = bpf_ktime_get_ns();                     \
		}                                                              \
		return 0;                                                      \
	}                                                                      \
	SEC("kretprobe")                                                       \
	int kretprobe_##name(struct pt_regs *regs)                             \
	{                                                                      \
		__u64 now = bpf_ktime_get_ns();                                \
		struct call call = { .ctx = regs,                              \
				     .method = BY_KPROBE,                      \
				     .sp = KPROBE_STACK_ADDRESS(regs) +        \
					   shared.return_sp_offset,            \
				     .result = PT_REGS_RC(regs) };             \
                                                                               \
		CALL_FINISH(call, now, level, returned, variant);              \
		return 0;                                                      \
	}

/*
 * The two programs for the start of a function, where there is no return to pair it
 * with. They call @started(ctx, method, stack address, first argument).
 */
#define ENTRY_PROGRAMS(name, nr_args, started)                           \
	SEC("fentry")                                                    \
	int fentry_##name(__u64 *ctx)                                    \
	{                                                                \
		started(ctx, BY_FENTRY, address_of(ctx),                 \
			(nr_args) > 0 ? address_of((void *)ctx[0]) : 0); \
		return 0;                                                \
	}                                                                \
	SEC("kprobe")                                                    \
	int kprobe_##name(struct pt_regs *regs)                          \
	{                                                                \
		started(regs, BY_KPROBE, KPROBE_STACK_ADDRESS(regs),     \
			PT_REGS_PARM1(regs));                            \
		return 0;                                                \
	}

/*
 * The two programs for a pair of an engine's hooks, which serve all its calls of
 * one kind. @level_of(what) gives a call's level, and @entered and @returned are
 * as above, with the hook's "what" for their variant.
 */
#define HOOK_PROGRAMS(level_of, entered, returned)                             \
	SEC("raw_tp")                                                          \
	int hook_begin(__u64 *ctx)                                             \
	{                                                                      \
		struct frame *frame = frame_open(ctx[0], level_of(ctx[1]));    \
		struct entry entry = { BY_HOOK,                                \
				       { ctx[2], ctx[3], ctx[4],               \
					 ctx[1] >> MS_WHAT_FLAG_SHIFT } };     \
                                                                               \
		if (frame) {                                                   \
			entered(&entry, frame, ctx[1]);                        \
			frame->start = bpf_ktime_get_ns();                     \
		}                                                              \
		return 0;                                                      \
	}                                                                      \
	SEC("raw_tp")                                                          \
	int hook_end(__u64 *ctx)                                               \
	{                                                                      \
		__u64 now = bpf_ktime_get_ns();                                \
		struct call call = { ctx, BY_HOOK, ctx[0], .result = ctx[2] }; \
                                                                               \
		call_find_and_leave(&call, now, level_of(ctx[1]));             \
		if (ctx[1] == MS_WHAT_NOTHING)                                 \
			calibration_returned(&call, 0);                        \
		else                                                           \
			returned(&call, ctx[1]);                               \
		return 0;                                                      \
	}

/* Calibration does what alloc_iova's programs do, for a function that does nothing. */
static __always_inline void
calibration_entered(const struct entry *entry, struct frame *frame, int variant)
{
	frame->tag = 0;
	if (entry->method == BY_KPROBE)
		shared.calibration_entry_sp = frame->owner & ~LEVEL_MASK;
}

/* A difference of a block or more means that the entry was another task's. */
static __always_inline void learn_return_offset(const struct call *call)
{
	__s64 error = shared.calibration_entry_sp - call->sp;

	if (error > -STACK_BLOCK && error < STACK_BLOCK)
		shared.return_sp_offset += error;
}

static __always_inline void calibration_returned(struct call *call, int variant)
{
	struct frame *outer =
		call_charge(call, LEVEL_IOVA_CACHE, shared.call_cost_ns);
	__u64 start = detail_clock();

	if (call->method == BY_KPROBE && !call->matched)
		learn_return_offset(call);
	call_tally(call, TALLY_CALIBRATION);
	frame_add_details(outer, detail_clock() - start);
}

CALL_PROGRAMS(calibration, LEVEL_IOVA_TREE, 1, RESULT_AFTER(1),
	      calibration_entered, calibration_returned, 0)

#endif
