// SPDX-License-Identifier: GPL-2.0-only
/*
 * The "module" timing source. A module may put a kretprobe on a notrace
 * function. Its handler runs one recorder's BPF program, and fires a tracepoint
 * for any others.
 */

#include <linux/array_size.h>
#include <linux/cleanup.h>
#include <linux/cpumask.h>
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/mutex.h>
#include <linux/ptrace.h>

#include "kmod/arch/arch.h"
#include "kmod/core/core.h"
#include "kmod/core/program.h"
#include "kmod/engine/this_engine.h"

#define CREATE_TRACE_POINTS
#include "kmod/core/events.h"

/* Every engine asks whether it is enabled; see tree_steps.h. */
EXPORT_TRACEPOINT_SYMBOL_GPL(maplescope_job_tree);

#define IDLE_CALLS 200
#define OPTIMISER_WAIT_MS 2000
#define CYCLE_SHIFT 24

struct store {
	u64 start;
	u64 path, tree, flags, first, last;
	bool in_cycles;
};

static DEFINE_MUTEX(timing_lock);
static unsigned int users;
static struct kretprobe store_probe, idle_probe;
/* Nanoseconds per cycle, shifted; 0 unless the kernel keeps time by the cycle counter. */
static u32 cycle_scale __read_mostly;

/*
 * Calibration times a probe on an empty function. The kernel has a quick and a slow
 * kind of probe, and chooses by the probed code, so there is a function for each.
 * The one that matches the stores' probe is used.
 */
static notrace MS_PROBED void quickly_probed_idle(void)
{
	ms_arch_quickly_probed_nop();
}

static notrace MS_PROBED void slowly_probed_idle(void)
{
	ms_arch_slowly_probed_nop();
}

static noinline u64 long_cycles_to_ns(s64 cycles)
{
	/* The task may have moved to a CPU whose counter lags a little. */
	return mul_u64_u32_shr(max(cycles, 0), cycle_scale, CYCLE_SHIFT);
}

static __always_inline u64 ns_since_start(const struct store *store)
{
	u64 cycles;

	if (unlikely(!store->in_cycles))
		return max_t(s64, ms_now() - store->start, 0);
	cycles = ms_arch_cycles() - store->start;
	if (unlikely(cycles >> 32))
		return long_cycles_to_ns(cycles);
	return cycles * cycle_scale >> CYCLE_SHIFT;
}

/* Both entry handlers end here, so that they leave the same work inside the timing. */
static noinline notrace int start_clock(struct kretprobe_instance *instance)
{
	struct store *store = (void *)instance->data;

	store->in_cycles = likely(cycle_scale) &&
			   likely(ms_arch_cycles_are_stable());
	/* Reading the counter directly saves two passes through the kernel's timekeeping. */
	store->start = store->in_cycles ? ms_arch_cycles() : ms_now();
	return 0;
}

static notrace int on_store_entry(struct kretprobe_instance *instance,
				  struct pt_regs *regs)
{
	struct ma_wr_state *wr_mas = (void *)regs_get_kernel_argument(regs, 0);
	struct store *store = (void *)instance->data;
	struct ma_state *mas = wr_mas->mas;
	struct maple_tree *tree = mas->tree;

	store->tree = (unsigned long)tree;
	store->flags = tree->ma_flags;
	store->first = mas->index;
	store->last = mas->last;
	store->path = ms_path_of(mas->store_type);
	return start_clock(instance);
}

static notrace int on_idle_entry(struct kretprobe_instance *instance,
				 struct pt_regs *regs)
{
	*(struct store *)instance->data = (struct store){};
	return start_clock(instance);
}

/* Out of line, to spare its caller registers. Recorders take a trace_* frame for part of the probe. */
static noinline void trace_store(const struct ms_store_args *args)
{
	trace_maplescope_store(args->ns, args->path, args->tree, args->flags,
			       args->first, args->last);
}

static notrace int on_return(struct kretprobe_instance *instance,
			     struct pt_regs *regs)
{
	struct store *store = (void *)instance->data;
	u64 ns = ns_since_start(store);
	struct ms_store_args args = { ns,	    store->path,  store->tree,
				      store->flags, store->first, store->last };

	ms_program_run(&args);
	if (trace_maplescope_store_enabled())
		trace_store(&args);
	return 0;
}

static int attach(struct kretprobe *probe, const char *symbol, void *address)
{
	*probe = (struct kretprobe){
		.kp = { .symbol_name = symbol, .addr = address },
		.entry_handler = probe == &store_probe ? on_store_entry :
							 on_idle_entry,
		.handler = on_return,
		.data_size = sizeof(struct store),
		/* Each task that is preempted in a store holds one. */
		.maxactive = max(4096U, 8 * num_possible_cpus()),
	};
	return register_kretprobe(probe);
}

static bool is_quick(const struct kretprobe *probe)
{
	return ms_arch_kprobe_is_quick(&probe->kp);
}

static int attach_idle(void)
{
	int error = attach(&idle_probe, NULL, quickly_probed_idle);

	if (error)
		return error;
	/* x86's optimiser works in batches, and this probe was queued last. */
	for (int ms = 0; ms < OPTIMISER_WAIT_MS && !is_quick(&idle_probe);
	     ms += 10)
		msleep(10);
	for (int ms = 0;
	     ms < 50 && is_quick(&idle_probe) && !is_quick(&store_probe);
	     ms += 10)
		msleep(10);
	if (is_quick(&idle_probe) == is_quick(&store_probe))
		return 0;
	unregister_kretprobe(&idle_probe);
	return attach(&idle_probe, NULL, slowly_probed_idle);
}

int ms_timing_get(void)
{
	int error;

	guard(mutex)(&timing_lock);
	if (!users) {
		u32 khz = ms_arch_timekeeping_khz();

		cycle_scale =
			khz ? div_u64((u64)NSEC_PER_MSEC << CYCLE_SHIFT, khz) :
			      0;
		error = attach(&store_probe, "mas_wr_store_entry", NULL);
		if (error)
			return error;
		error = attach_idle();
		if (error) {
			unregister_kretprobe(&store_probe);
			return error;
		}
	}
	users++;
	return 0;
}

void ms_timing_put(void)
{
	struct kretprobe *both[] = { &store_probe, &idle_probe };

	guard(mutex)(&timing_lock);
	if (!--users)
		unregister_kretprobes(both, ARRAY_SIZE(both));
}

/* Only the function that attach_idle() chose has a probe. */
void ms_time_nothing(void)
{
	for (int i = 0; i < IDLE_CALLS; i++) {
		quickly_probed_idle();
		slowly_probed_idle();
	}
}

u64 ms_timing_missed(void)
{
	guard(mutex)(&timing_lock);
	if (!users)
		return 0;
	return store_probe.nmissed + store_probe.kp.nmissed +
	       atomic64_read(&ms_program_misses);
}
