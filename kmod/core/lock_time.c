// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpumask.h>
#include <linux/export.h>
#include <linux/jump_label.h>
#include <linux/minmax.h>
#include <linux/percpu.h>
#include <linux/timekeeping.h>

#include "kmod/core/core.h"
#include "kmod/lock_time.h"

DEFINE_STATIC_KEY_FALSE(ms_lock_timing);
EXPORT_SYMBOL_GPL(ms_lock_timing);

/* A spinlock's holder stays on its CPU. */
static DEFINE_PER_CPU(u64, taken_at);
static DEFINE_PER_CPU(struct ms_lock_time, times);
static u64 clock_cost;

void ms_lock_taken(void)
{
	this_cpu_write(taken_at, ms_now());
}
EXPORT_SYMBOL_GPL(ms_lock_taken);

void ms_lock_releasing(void)
{
	u64 now = ms_now(), start = this_cpu_xchg(taken_at, 0);
	struct ms_lock_time *time = this_cpu_ptr(&times);
	u64 ns = now - start - min(now - start, clock_cost);

	if (!start)
		return;
	time->holds++;
	time->ns += ns;
	time->longest_ns = max(time->longest_ns, ns);
}
EXPORT_SYMBOL_GPL(ms_lock_releasing);

void ms_lock_time_start(void)
{
	int cpu;

	clock_cost = ms_clock_cost();
	for_each_possible_cpu(cpu)
		per_cpu(times, cpu) = (struct ms_lock_time){};
	static_branch_enable(&ms_lock_timing);
}

void ms_lock_time_stop(struct ms_lock_time *total)
{
	int cpu;

	static_branch_disable(&ms_lock_timing);
	*total = (struct ms_lock_time){};
	for_each_possible_cpu(cpu) {
		const struct ms_lock_time *time = per_cpu_ptr(&times, cpu);

		total->holds += time->holds;
		total->ns += time->ns;
		total->longest_ns = max(total->longest_ns, time->longest_ns);
	}
}
