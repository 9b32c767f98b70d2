// SPDX-License-Identifier: GPL-2.0-only
/*
 * Takes the profile's samples, and counts each by its activity and function. Each step is
 * a global function, which the verifier goes through once, and not for each way to it.
 */
#include "bpf/filter.h"
#include "bpf/frames.h"
#include "bpf/open_path.h"
#include "bpf/profile_stack.h"

/* A running mean moves by this share of the way to each new value. */
#define MEAN_WEIGHT 8
#define MAX_WAIT_TURNS 1024

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct profile_counts);
} counts SEC(".maps");

struct task_struct___switches {
	unsigned long nvcsw, nivcsw;
} __attribute__((preserve_access_index));

struct hrtimer {
	void *function;
} __attribute__((preserve_access_index));

static __always_inline struct profile_counts *get_counts(void)
{
	const __u32 zero = 0;

	return bpf_map_lookup_elem(&counts, &zero);
}

static __always_inline void move_mean(__u64 *mean, __u64 value)
{
	*mean = *mean ? (*mean * (MEAN_WEIGHT - 1) + value) / MEAN_WEIGHT :
			value;
}

__noinline int count_samples(__u32 verdict, __u64 samples, __u64 ns_each)
{
	struct profile_counts *all = get_counts();
	__u64 column = VERDICT_COLUMN(verdict);
	struct sample_count *cell;

	barrier_var(column);
	if (!all || column >= NR_COLUMNS)
		return 0;
	cell = &all->cells[VERDICT_FUNCTION(verdict)][column];
	__sync_fetch_and_add(&cell->cpu_ns, samples * ns_each);
	__sync_fetch_and_add(&cell->samples, samples);
	return 0;
}

/*
 * The time that so many cycles take changes with the CPU's speed. It is that between
 * two samples, if one task had the CPU throughout and no sample was left out.
 */
static __always_inline void follow_cpu_speed(struct sampler *sampler,
					     __u64 gap_ns)
{
	struct task_struct___switches *current =
		(void *)bpf_get_current_task_btf();
	__u32 pid = bpf_get_current_pid_tgid();
	__u64 task = (current->nvcsw + current->nivcsw) << 32 | pid;

	if (pid && task == sampler->last_task &&
	    gap_ns < (sampler->period_ns ?: config.sample_ns) * 7 / 4)
		move_mean(&sampler->period_ns, gap_ns);
	sampler->last_task = task;
}

/*
 * The clock's samples are due at even steps. The kernel withholds one that falls in a
 * kprobe or classic program, and the next then comes on time. If that comes late,
 * interrupts were off or a hypervisor had the CPU, and nothing shows what ran.
 */
static __always_inline void count_skipped(const struct profile_setup *known,
					  __u64 gap_ns, __u64 ns_each)
{
	__u64 period = config.sample_ns, slack = period / 32;
	__u64 steps = (gap_ns + slack) / period;
	struct profile_counts *all = get_counts();

	if (steps < 2 || !all)
		return;
	if ((gap_ns + slack) % period < 2 * slack)
		count_samples(VERDICT(NO_FUNCTION, known->probe), steps - 1,
			      ns_each);
	else
		__sync_fetch_and_add(&all->missed, steps - 1);
}

/* Counts the sample for the path that tracepoints saw open, which then is its path too. */
__noinline __u32 apply_open_path(__u32 verdict)
{
	const struct profile_setup *known = get_setup();
	struct counter *open_path = this_cpu_open_path();
	struct profile_counts *all = get_counts();
	__u64 tally = open_path ? open_path->value : 0;

	if (!(verdict & VERDICT_OPEN_ENDED) || !known || !all || !tally)
		return verdict;
	/* Or clang 19 tests both bounds on a copy, which older verifiers do not follow. */
	barrier_var(tally);
	if (tally >= NR_STORE_TALLIES)
		return verdict;
	__sync_fetch_and_add(&all->in_open_path[tally], 1);
	if (VERDICT_COLUMN(verdict) != known->store)
		return verdict;
	return VERDICT(
		VERDICT_FUNCTION(verdict),
		PATH_COLUMN((tally - STORE_TALLY(0, 0)) % NR_STORE_PATHS));
}

/* Fills the sampler's frames, and returns their number. */
static __always_inline long take_stack(struct bpf_perf_event_data *ctx,
				       struct sampler *sampler)
{
#ifdef LINK_REGISTER
	/*
	 * A function that has made no frame, as one that calls nothing need not, has
	 * its caller only in that register. Otherwise the register repeats a frame.
	 */
	long size = bpf_get_stack(ctx, &sampler->frames[1],
				  sizeof(sampler->frames) - sizeof(__u64), 0);

	sampler->frames[0] = PT_REGS_IP(&ctx->regs);
	sampler->frames[1] = LINK_REGISTER(&ctx->regs);
	return size > 0 ? (size >> 3) + 1 : 0;
#else
	return bpf_get_stack(ctx, sampler->frames, sizeof(sampler->frames),
			     0) >>
	       3;
#endif
}

static __always_inline __u32 judge_sample(struct bpf_perf_event_data *ctx)
{
	struct sampler *sampler = this_cpu_element(&samplers, 0);
	const struct profile_setup *known = get_setup();

	if (!sampler || !known)
		return 0;
	if (bpf_get_current_pid_tgid() >> 32 == known->loader_tgid)
		return VERDICT(NO_FUNCTION, known->probe);
	if (!IS_KERNEL_ADDRESS(PT_REGS_IP(&ctx->regs)))
		return VERDICT(NO_FUNCTION, known->user);
	if (is_in_probe(known, ctx))
		return VERDICT(NO_FUNCTION, known->probe);
	return judge_stack(take_stack(ctx, sampler));
}

/* An idle CPU works for nobody, except in the interrupts that it handles. */
static __always_inline bool is_idle(const struct profile_setup *known,
				    __u32 verdict)
{
	return !bpf_get_current_pid_tgid() &&
	       VERDICT_COLUMN(verdict) == known->other_kernel &&
	       !(verdict & VERDICT_IN_INTERRUPT);
}

static long time_has_come(__u32 turn, const __u64 *until_ns)
{
	return bpf_ktime_get_ns() >= *until_ns;
}

/*
 * On the instruction clock nothing varies, so samples at even steps would fall into step
 * with a loop, and most often where a sample's own cost holds them. A cost that is
 * random, and does not depend on the stack, moves each one to a fair place.
 */
__noinline int take_random_time(__u64 start)
{
	const struct profile_setup *known = get_setup();
	__u64 until_ns;

	if (!known || !known->jitter_ns)
		return 0;
	until_ns = start + known->least_ns +
		   bpf_get_prandom_u32() % known->jitter_ns;
	bpf_loop(MAX_WAIT_TURNS, time_has_come, &until_ns, 0);
	return 0;
}

/* Nearly every call has the first frame of its set. Searching on would slow the load. */
static __always_inline bool take_off_call(__u64 sp, enum level level, __u64 ns)
{
	struct frame *call = frame_set(sp, level);

	if (!is_just_above(call, sp, level))
		return false;
	call->inner_ns += ns;
	return true;
}

/* An engine's store and an IOVA call pass what was taken off them on to their caller. */
__noinline int take_off_timed_calls(__u64 sp, __u64 ns)
{
	take_off_call(sp, LEVEL_FUNCTION, ns);
	take_off_call(sp, LEVEL_BREAKPOINT, ns);
	return take_off_call(sp, LEVEL_STORE, ns) ||
	       take_off_call(sp, LEVEL_IOVA_TREE, ns) ||
	       take_off_call(sp, LEVEL_IOVA_CACHE, ns);
}

/* No sample falls in the time that taking them takes. */
__noinline int account_for_self(__u32 verdict, __u64 sp, __u64 start)
{
	struct sampler *sampler = this_cpu_element(&samplers, 0);
	const struct profile_setup *known = get_setup();
	struct profile_counts *all = get_counts();
	__u64 own_ns = bpf_ktime_get_ns() - start;

	if (!sampler || !known || !all)
		return 0;
	/* A probe may not have read the call's start yet, or may have read its end. */
	if (VERDICT_COLUMN(verdict) != known->probe)
		take_off_timed_calls(sp, own_ns);
	if (own_ns < config.sample_ns / 2)
		move_mean(&sampler->own_ns, own_ns);
	__sync_fetch_and_add(&all->own_ns, sampler->own_ns);
	return 0;
}

/* Returns false if it is nobody's. @gap_ns is the time since this CPU's last sample. */
__noinline int count_sample(__u32 verdict, __u64 gap_ns)
{
	struct sampler *sampler = this_cpu_element(&samplers, 0);
	const struct profile_setup *known = get_setup();
	__u64 ns_each;

	if (!sampler || !known || is_idle(known, verdict))
		return false;
	ns_each =
		sub_or_zero(sampler->period_ns ?: config.sample_ns, sampler->own_ns) ?:
			1;
	count_samples(apply_open_path(verdict), 1, ns_each);
	if (!known->by_cycles)
		count_skipped(known, gap_ns, ns_each);
	return true;
}

/* Returns the time since this CPU's last sample, of any task. */
__noinline __u64 note_time(__u64 now)
{
	struct sampler *sampler = this_cpu_element(&samplers, 0);
	const struct profile_setup *known = get_setup();
	__u64 gap_ns;

	if (!sampler || !known)
		return 0;
	gap_ns = sampler->last_ns ? now - sampler->last_ns : 0;
	sampler->last_ns = now;
	if (known->by_cycles)
		follow_cpu_speed(sampler, gap_ns);
	return gap_ns;
}

SEC("perf_event")
int on_sample(struct bpf_perf_event_data *ctx)
{
	__u64 start = bpf_ktime_get_ns(), gap_ns = note_time(start);
	__u32 verdict;

	if (!shared.running || !current_is_wanted())
		return 0;
	verdict = judge_sample(ctx);
	if (!count_sample(verdict, gap_ns))
		return 0;
	take_random_time(start);
	account_for_self(verdict, PT_REGS_SP(&ctx->regs), start);
	return 0;
}

/* On the instruction clock, a sample that the kernel withholds must take as long as others. */
SEC("raw_tp/hrtimer_expire_exit")
int BPF_PROG(after_timer, struct hrtimer *timer)
{
	struct sampler *sampler = this_cpu_element(&samplers, 0);
	struct profile_setup *known = get_setup();
	__u64 now;

	if (!sampler || !known ||
	    (__u64)BPF_CORE_READ(timer, function) != known->clock_callback)
		return 0;
	now = bpf_ktime_get_ns();
	if (now - sampler->last_ns > config.sample_ns * 3 / 4 &&
	    shared.running && current_is_wanted())
		take_random_time(now);
	return 0;
}

/* The loader runs this itself. */
SEC("syscall")
int identify_loader(void *ctx)
{
	struct profile_setup *known = get_setup();

	if (known)
		known->loader_tgid = bpf_get_current_pid_tgid() >> 32;
	return 0;
}
