// SPDX-License-Identifier: GPL-2.0-only
#include <linux/cleanup.h>
#include <linux/mutex.h>

#include "kmod/core/iova_load.h"

struct iova_meter iova_meter(const struct iova_load *load)
{
	return (struct iova_meter){
		.load = load,
		.faults = { .percent = load->job->args[MS_ARG_FAIL_PERCENT],
			    .random = load->job->random },
	};
}

unsigned long iova_meter_alloc(struct iova_meter *meter, unsigned long pages,
			       unsigned long limit)
{
	const struct iova_load *load = meter->load;
	unsigned long flags =
		meter->faults.percent ? ms_faults_begin(&meter->faults) : 0;
	u64 start = ms_now();
	unsigned long pfn =
		load->cache ?
			load->allocator->alloc_fast(load->domain, pages, limit,
						    !meter->has_fallback) :
			load->allocator->alloc(load->domain, pages, limit,
					       true);

	ms_times_add_one(&meter->allocs, ms_now() - start, load->clock_cost);
	if (meter->faults.percent)
		ms_faults_end(flags);
	meter->failures += !pfn;
	return pfn;
}

void iova_meter_free(struct iova_meter *meter, unsigned long pfn,
		     unsigned long pages)
{
	const struct iova_load *load = meter->load;
	bool deferred = false;
	unsigned long flags;
	u64 start;

	if (!pfn)
		return;
	flags = meter->faults.percent ? ms_faults_begin(&meter->faults) : 0;
	start = ms_now();
	if (load->cache)
		load->allocator->free_fast(load->domain, pfn, pages);
	else
		deferred = load->allocator->free(load->domain, pfn);
	ms_times_add_one(&meter->frees, ms_now() - start, load->clock_cost);
	if (meter->faults.percent)
		ms_faults_end(flags);
	meter->deferred += deferred;
}

void iova_meter_add(struct iova_meter *total, const struct iova_meter *meter)
{
	static DEFINE_MUTEX(lock);

	guard(mutex)(&lock);
	ms_times_add(&total->allocs, meter->allocs);
	ms_times_add(&total->frees, meter->frees);
	total->failures += meter->failures;
	total->deferred += meter->deferred;
	total->started_at = min_not_zero(total->started_at, meter->started_at);
	total->ended_at = max(total->ended_at, meter->ended_at);
}

int iova_meter_report(const struct iova_meter *meter, u64 ops)
{
	struct ms_job *job = meter->load->job;

	job->result->ops = ops;
	job->result->ns = meter->allocs.ns + meter->frees.ns;
	ms_figure(job, "alloc_mean_ns",
		  meter->allocs.ns / max(meter->allocs.count, 1ULL));
	ms_figure(job, "alloc_max_ns", meter->allocs.longest_ns);
	if (meter->frees.count)
		ms_figure(job, "free_mean_ns",
			  meter->frees.ns / meter->frees.count);
	ms_figure(job, "failed_allocs", meter->failures);
	if ((meter->faults.percent && !meter->load->cache) || meter->deferred)
		ms_figure(job, "deferred_frees", meter->deferred);
	return 0;
}

void iova_load_begin(struct iova_load *load)
{
	load->lock_timing = load->job->args[MS_ARG_LOCK_TIME];
	if (load->lock_timing)
		ms_lock_time_start();
}

int iova_load_run(struct ms_job *job)
{
	int (*workload)(struct iova_load * load) = job->type->body;
	bool faults = job->args[MS_ARG_FAIL_PERCENT];
	struct iova_load load = {
		.job = job,
		.ops = job->args[MS_ARG_OPS],
		.pages = job->args[MS_ARG_PAGES],
		.live = job->args[MS_ARG_LIVE],
		.cache = job->args[MS_ARG_CACHE],
		.clock_cost = ms_clock_cost(),
	};
	int error;

	if (!ms_arg_within(job, MS_ARG_ALLOCATOR, "allocator", 0,
			   MS_NR_ALLOCATORS - 1) ||
	    !ms_arg_within(job, MS_ARG_PAGES, "pages", 1, 1 << 14) ||
	    !ms_arg_within(job, MS_ARG_LIVE, "live", 0, 1 << 22) ||
	    !ms_arg_within(job, MS_ARG_FAIL_PERCENT, "fail", 0, 100) ||
	    (load.cache && !ms_arg_within(job, MS_ARG_LOCK_TIME,
					  "lock-time, with the cache,", 0, 0)))
		return -EINVAL;
	load.allocator =
		ms_engine_allocator(job->engine, job->args[MS_ARG_ALLOCATOR]);
	if (!load.allocator)
		return ms_fail(job, "the engine does not have that allocator");
	load.domain = load.allocator->create();
	if (!load.domain)
		return -ENOMEM;
	error = faults ? ms_faults_arm(job->engine) : 0;
	if (!error) {
		error = workload(&load);
		if (faults)
			ms_faults_disarm(job->engine);
	}
	if (load.lock_timing)
		ms_lock_time_stop(job);
	load.allocator->destroy(load.domain);
	return error;
}
