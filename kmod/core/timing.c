// SPDX-License-Identifier: GPL-2.0-only
/*
 * The "module" timing source. A module may put a kretprobe on a notrace
 * function, and a tracepoint fired from its handler reaches BPF.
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
#include "kmod/engine/this_engine.h"

#define CREATE_TRACE_POINTS
#include "kmod/core/events.h"

#define IDLE_CALLS 200
#define OPTIMISER_WAIT_MS 2000
#define CYCLE_SHIFT 24

struct store {
	u64 start;
	unsigned long tree, first, last;
	unsigned int path, flags;
	bool in_cycles;
};

static DEFINE_MUTEX(timing_lock);
static unsigned int users;
static struct kretprobe store_probe, idle_probe;
/* Nanoseconds per cycle, shifted; 0 unless the kernel keeps time by the cycle counter. */
static u32 cycle_scale __read_mostly;

/*
 * Calibration times a probe on an empty function. The kernel turns a probe's trap
 * into a jump where it can, which costs less, so there is a function of each kind.
 * The one that matches the stores' probe is used.
 */
static notrace MS_PROBED void idle_by_jump(void)
{
	ms_arch_optimisable_nop();
}

static notrace MS_PROBED void idle_by_trap(void)
{
	ms_arch_unoptimisable_nop();
}

/* Reading the counter directly saves two passes through the kernel's timekeeping. */
static __always_inline u64 read_clock(const struct store *store)
{
	return likely(store->in_cycles) ? ms_arch_cycles() : ms_now();
}

static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct store *store = (void *)instance->data;

	/* The idle functions share this handler, for its cost, but take no argument. */
	if (likely(get_kretprobe(instance) == &store_probe)) {
		struct ma_wr_state *wr_mas =
			(void *)regs_get_kernel_argument(regs, 0);
		struct ma_state *mas = wr_mas->mas;

		store->tree = (unsigned long)mas->tree;
		store->flags = mas->tree->ma_flags;
		store->first = mas->index;
		store->last = mas->last;
		store->path = ms_path_of(mas->store_type);
	} else {
		*store = (struct store){};
	}
	store->in_cycles = cycle_scale && ms_arch_cycles_are_stable();
	store->start = read_clock(store);
	return 0;
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct store *store = (void *)instance->data;
	u64 ns = read_clock(store) - store->start;

	/* The task may have moved to a CPU whose counter lags a little. */
	if (unlikely((s64)ns < 0))
		ns = 0;
	if (likely(store->in_cycles))
		ns = mul_u64_u32_shr(ns, cycle_scale, CYCLE_SHIFT);
	trace_maplescope_store(ns, store->path, store->tree, store->flags,
			       store->first, store->last);
	return 0;
}

static int attach(struct kretprobe *probe, const char *symbol, void *address)
{
	*probe = (struct kretprobe){
		.kp = { .symbol_name = symbol, .addr = address },
		.entry_handler = on_entry,
		.handler = on_return,
		.data_size = sizeof(struct store),
		/* Each task that is preempted in a store holds one. */
		.maxactive = max(4096U, 8 * num_possible_cpus()),
	};
	return register_kretprobe(probe);
}

static bool is_jump(const struct kretprobe *probe)
{
	return ms_arch_kprobe_is_jump(&probe->kp);
}

static int attach_idle(void)
{
	int error = attach(&idle_probe, NULL, idle_by_jump);

	if (error)
		return error;
	/* The optimiser works in batches, and this probe was queued last. */
	for (int ms = 0; ms < OPTIMISER_WAIT_MS && !is_jump(&idle_probe);
	     ms += 10)
		msleep(10);
	for (int ms = 0;
	     ms < 50 && is_jump(&idle_probe) && !is_jump(&store_probe);
	     ms += 10)
		msleep(10);
	if (is_jump(&idle_probe) == is_jump(&store_probe))
		return 0;
	unregister_kretprobe(&idle_probe);
	return attach(&idle_probe, NULL, idle_by_trap);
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
		idle_by_jump();
		idle_by_trap();
	}
}

u64 ms_timing_missed(void)
{
	guard(mutex)(&timing_lock);
	return users ? store_probe.nmissed + store_probe.kp.nmissed : 0;
}
