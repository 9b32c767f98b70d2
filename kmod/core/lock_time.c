// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cpumask.h>
#include <linux/export.h>
#include <linux/percpu.h>

#include "kmod/core/core.h"
#include "kmod/lock_time.h"

DEFINE_STATIC_KEY_FALSE(ms_lock_timing);
EXPORT_SYMBOL_GPL(ms_lock_timing);

/* A spinlock's holder stays on its CPU. */
static DEFINE_PER_CPU(u64, taken_at);
static DEFINE_PER_CPU(struct ms_times, times);
static u64 clock_cost;

void ms_lock_taken(void)
{
	this_cpu_write(taken_at, ms_now());
}
EXPORT_SYMBOL_GPL(ms_lock_taken);

void ms_lock_releasing(void)
{
	u64 now = ms_now(), start = this_cpu_xchg(taken_at, 0);

	if (start)
		ms_times_add_one(this_cpu_ptr(&times), now - start, clock_cost);
}
EXPORT_SYMBOL_GPL(ms_lock_releasing);

void ms_lock_time_start(void)
{
	int cpu;

	clock_cost = ms_clock_cost();
	for_each_possible_cpu(cpu)
		per_cpu(times, cpu) = (struct ms_times){};
	static_branch_enable(&ms_lock_timing);
}

void ms_lock_time_stop(struct ms_job *job)
{
	struct ms_times holds = {};
	int cpu;

	static_branch_disable(&ms_lock_timing);
	for_each_possible_cpu(cpu)
		ms_times_add(&holds, per_cpu(times, cpu));
	/* The running kernel's iova.c has no hooks. */
	if (!holds.count)
		return;
	ms_figure(job, "lock_hold_mean_ns", holds.ns / holds.count);
	ms_figure(job, "lock_hold_max_ns", holds.longest_ns);
}
