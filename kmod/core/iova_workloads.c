// SPDX-License-Identifier: GPL-2.0-only
/* Workloads for any IOVA allocator. */

#include <linux/cleanup.h>
#include <linux/container_of.h>
#include <linux/cpumask.h>
#include <linux/delay.h>
#include <linux/irq_work.h>
#include <linux/log2.h>
#include <linux/math.h>
#include <linux/minmax.h>
#include <linux/mm.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/vmstat.h>
#include <linux/workqueue.h>

#include "kmod/core/iova_load.h"

#define MAX_THREADS 4096
#define MAX_DOMAINS 64
#define REMOTE_BATCH 64
#define HOLD_LOCK_US 40

/* Not timed, and never made to fail. @pfns may be NULL. */
static int fill(const struct iova_load *load, struct ms_domain *domain,
		unsigned long *pfns, unsigned long count)
{
	for (unsigned long i = 0; i < count; i++) {
		unsigned long pfn;

		/* Atomic allocations must not be what runs the machine out of memory. */
		if (i % 1024 == 0 && si_mem_available() < totalram_pages() / 16)
			return -ENOMEM;
		pfn = load->allocator->alloc(domain, load->pages, LIMIT_48BIT,
					     true);
		if (!pfn)
			return -ENOMEM;
		if (pfns)
			pfns[i] = pfn;
		if (ms_yield())
			return -EINTR;
	}
	return 0;
}

static int map_and_unmap(struct ms_worker *worker, struct iova_meter *meter)
{
	unsigned long pages = meter->load->pages;
	int error = 0;

	for (u64 op = 0; op < meter->load->ops && !error; op++) {
		unsigned long pfn = iova_meter_alloc(meter, pages, LIMIT_48BIT);

		iova_meter_free(meter, pfn, pages);
		error = ms_worker_yield(worker);
	}
	return error;
}

static int map_in_thread(struct ms_worker *worker)
{
	struct iova_meter *total = worker->shared;
	struct iova_meter meter = iova_meter(total->load);
	int error;

	meter.started_at = ms_now();
	error = map_and_unmap(worker, &meter);
	meter.ended_at = ms_now();
	iova_meter_add(total, &meter);
	return error;
}

static int map(struct iova_load *load)
{
	struct iova_meter total = iova_meter(load);
	struct ms_job *job = load->job;
	int error;

	if (!ms_arg_within(job, MS_ARG_THREADS, "threads", 1, MAX_THREADS))
		return -EINVAL;
	error = fill(load, load->domain, NULL, load->live);
	iova_load_begin(load);
	if (!error)
		error = ms_run_workers(job, job->args[MS_ARG_THREADS],
				       map_in_thread, &total);
	if (error)
		return error;
	iova_meter_report(&total, total.allocs.count);
	/* The threads' calls overlap, so the sum of their times gives no rate. */
	job->result->ns = total.ended_at - total.started_at;
	return 0;
}

struct contention {
	struct iova_meter meter;
	bool mapping_done;
};

/* The first worker maps. The second keeps taking the lock until that is done. */
static int map_or_hold_lock(struct ms_worker *worker)
{
	struct contention *contention = worker->shared;
	const struct iova_load *load = contention->meter.load;
	int error = 0;

	if (worker->index == 0) {
		error = map_and_unmap(worker, &contention->meter);
		WRITE_ONCE(contention->mapping_done, true);
		return error;
	}
	while (!READ_ONCE(contention->mapping_done) && !error) {
		scoped_guard(spinlock_irqsave,
			     load->allocator->lock(load->domain))
			udelay(HOLD_LOCK_US);
		/* Lets the first worker in, even if the lock is not fair. */
		udelay(1);
		error = ms_worker_yield(worker);
	}
	return error;
}

static int contend(struct iova_load *load)
{
	struct contention contention = { iova_meter(load) };
	struct iova_meter *meter = &contention.meter;
	int error;

	if (num_online_cpus() < 2)
		return ms_fail(load->job, "it needs two CPUs");
	error = ms_run_workers(load->job, 2, map_or_hold_lock, &contention);
	return error ?: iova_meter_report(meter, meter->allocs.count);
}

/* Fills the domain, and has @operation free and allocate within it. */
static int on_full_domain(struct iova_load *load,
			  void (*operation)(struct iova_meter *meter,
					    unsigned long *pfns))
{
	unsigned long *pfns __free(kvfree) =
		kvcalloc(load->live, sizeof(*pfns), GFP_KERNEL);
	struct iova_meter meter = iova_meter(load);
	int error;

	if (!ms_arg_within(load->job, MS_ARG_LIVE, "live", 2, 1 << 22))
		return -EINVAL;
	error = pfns ? fill(load, load->domain, pfns, load->live) : -ENOMEM;
	iova_load_begin(load);
	for (u64 op = 0; op < load->ops && !error; op++) {
		operation(&meter, pfns);
		error = ms_yield();
	}
	return error ?: iova_meter_report(&meter, load->ops);
}

static void replace_at_random(struct iova_meter *meter, unsigned long *pfns)
{
	const struct iova_load *load = meter->load;
	unsigned long *pfn = &pfns[ms_random(&load->job->random, load->live)];

	iova_meter_free(meter, *pfn, load->pages);
	*pfn = iova_meter_alloc(meter, load->pages, LIMIT_48BIT);
}

/* The rbtree's second search starts at the top, and passes every range. */
static void replace_both_ends(struct iova_meter *meter, unsigned long *pfns)
{
	const struct iova_load *load = meter->load;
	unsigned long *highest = pfns, *lowest = &pfns[load->live - 1];

	iova_meter_free(meter, *highest, load->pages);
	iova_meter_free(meter, *lowest, load->pages);
	*highest = iova_meter_alloc(meter, load->pages, LIMIT_48BIT);
	*lowest = iova_meter_alloc(meter, load->pages, LIMIT_48BIT);
}

static int depth(struct iova_load *load)
{
	return on_full_domain(load, replace_at_random);
}

static int worst(struct iova_load *load)
{
	return on_full_domain(load, replace_both_ends);
}

/* Leaves pages 4n + 1 and 4n + 2 free below @limit, and no others. */
static int make_misaligned_holes(struct iova_load *load, unsigned long limit)
{
	int error = 0;

	for (unsigned long pfn = 1; pfn < limit && !error; pfn += 2)
		error = load->allocator->alloc(load->domain, 2, limit, false) ?
				ms_yield() :
				-ENOMEM;
	for (unsigned long pfn = 1; pfn < limit && !error; pfn += 4) {
		load->allocator->free(load->domain, pfn);
		error = ms_yield();
	}
	return error;
}

/* The maple tree finds gaps by size, so it must look at each of these. */
static int misfit(struct iova_load *load)
{
	struct iova_meter meter = iova_meter(load);
	unsigned long limit = 4 * load->live;
	int error;

	if (!ms_arg_within(load->job, MS_ARG_LIVE, "live", 1, 1 << 16))
		return -EINVAL;
	error = make_misaligned_holes(load, limit);
	iova_load_begin(load);
	for (u64 op = 0; op < load->ops && !error; op++) {
		/* A free at the top makes an allocator forget that the last request failed. */
		load->allocator->free(load->domain,
				      load->allocator->alloc(load->domain, 1,
							     limit, false));
		iova_meter_alloc(&meter, load->pages, limit);
		error = ms_yield();
	}
	return error ?: iova_meter_report(&meter, load->ops);
}

struct mapping {
	unsigned long pfn, pages;
};

struct ageing {
	struct iova_meter meter;
	struct mapping *mappings;
	unsigned long count, used;
};

/* From 1 to @most, below a bound that is any power of two with equal chance. */
static unsigned long random_pages(u64 *random, unsigned long most)
{
	unsigned long bound = 2UL << ms_random(random, order_base_2(most) ?: 1);

	return 1 + ms_random(random, min(most, bound));
}

static bool add_mapping(struct ageing *ageing)
{
	const struct iova_load *load = ageing->meter.load;
	unsigned long pages = random_pages(&load->job->random, load->pages);
	unsigned long pfn =
		iova_meter_alloc(&ageing->meter, pages, LIMIT_32BIT);

	if (!pfn)
		return false;
	ageing->mappings[ageing->count++] = (struct mapping){ pfn, pages };
	ageing->used += pages;
	return true;
}

/* Churns a half-full 4 GiB, then fills it until the first failure. */
static int age(struct iova_load *load)
{
	struct mapping *mappings __free(kvfree) =
		kvcalloc(LIMIT_32BIT, sizeof(*mappings), GFP_KERNEL);
	struct ageing ageing = { iova_meter(load), mappings };
	int error = mappings ? 0 : -ENOMEM;

	iova_load_begin(load);
	for (u64 op = 0; op < load->ops && !error; error = ms_yield()) {
		struct mapping *mapping;

		if (ageing.used < LIMIT_32BIT / 2 && add_mapping(&ageing))
			continue;
		if (!ageing.count)
			return -ENOMEM;
		mapping =
			&mappings[ms_random(&load->job->random, ageing.count)];
		iova_meter_free(&ageing.meter, mapping->pfn, mapping->pages);
		ageing.used -= mapping->pages;
		*mapping = mappings[--ageing.count];
		op++;
	}
	while (!error && add_mapping(&ageing))
		error = ms_yield();
	ms_figure(load->job, "pages_filled", ageing.used);
	ms_figure(load->job, "live", ageing.count);
	return error ?:
		       iova_meter_report(&ageing.meter,
					 ageing.meter.allocs.count);
}

/* As the DMA layer does for a PCI device: try 32 bits first, then the real limit. */
static int exhaust(struct iova_load *load)
{
	struct iova_meter meter = iova_meter(load);
	u64 count = 0;
	int error = 0;

	for (; !error && load->allocator->alloc(load->domain, load->pages,
						LIMIT_32BIT, true);
	     count++)
		error = ms_yield();
	iova_load_begin(load);
	for (u64 op = 0; op < load->ops && !error; op++) {
		unsigned long pfn;

		meter.has_fallback = true;
		pfn = iova_meter_alloc(&meter, load->pages, LIMIT_32BIT);
		meter.has_fallback = false;
		if (!pfn)
			pfn = iova_meter_alloc(&meter, load->pages,
					       LIMIT_48BIT);
		iova_meter_free(&meter, pfn, load->pages);
		error = ms_yield();
	}
	ms_figure(load->job, "fitted_in_32_bits", count);
	return error ?: iova_meter_report(&meter, load->ops);
}

struct batch {
	struct iova_meter meter;
	unsigned long pfns[REMOTE_BATCH];
	unsigned int count;
	struct irq_work interrupt;
	struct work_struct work;
};

static void free_batch(struct batch *batch)
{
	while (batch->count)
		iova_meter_free(&batch->meter, batch->pfns[--batch->count],
				batch->meter.load->pages);
}

static void free_in_interrupt(struct irq_work *interrupt)
{
	free_batch(container_of(interrupt, struct batch, interrupt));
}

static void free_in_worker(struct work_struct *work)
{
	free_batch(container_of(work, struct batch, work));
}

static int free_elsewhere(struct ms_job *job, struct batch *batch)
{
	unsigned int other =
		cpumask_any_but(cpu_online_mask, raw_smp_processor_id());

	if (job->args[MS_ARG_FREE_FROM] == MS_FROM_INTERRUPT) {
		irq_work_queue(&batch->interrupt);
		irq_work_sync(&batch->interrupt);
	} else if (other < nr_cpu_ids) {
		schedule_work_on(other, &batch->work);
		flush_work(&batch->work);
	} else {
		return ms_fail(job, "there is no other CPU to free from");
	}
	return ms_yield();
}

static int remote(struct iova_load *load)
{
	struct batch *batch __free(kfree) = kzalloc(sizeof(*batch), GFP_KERNEL);
	int error = 0;

	if (!batch)
		return -ENOMEM;
	batch->meter = iova_meter(load);
	/* On PREEMPT_RT it runs in a thread, as a device's handler does. */
	batch->interrupt = IRQ_WORK_INIT(free_in_interrupt);
	INIT_WORK(&batch->work, free_in_worker);
	iova_load_begin(load);
	for (u64 op = 1; op <= load->ops && !error; op++) {
		batch->pfns[batch->count++] = iova_meter_alloc(
			&batch->meter, load->pages, LIMIT_48BIT);
		if (batch->count == REMOTE_BATCH || op == load->ops)
			error = free_elsewhere(load->job, batch);
	}
	return error ?: iova_meter_report(&batch->meter, load->ops);
}

static long slab_bytes(void)
{
	/* Slabs that an earlier run emptied may be waiting for RCU. */
	rcu_barrier();
	return global_node_page_state_pages(NR_SLAB_UNRECLAIMABLE_B)
	       << PAGE_SHIFT;
}

/* Measures the slab pages that the whole machine gains, so that nothing is left out. */
static int memory(struct iova_load *load)
{
	struct ms_domain *domains[MAX_DOMAINS] = {};
	struct ms_job *job = load->job;
	u64 count = job->args[MS_ARG_DOMAINS], start;
	long bytes = slab_bytes();
	int error = 0;

	if (!ms_arg_within(job, MS_ARG_DOMAINS, "domains", 1, MAX_DOMAINS) ||
	    !ms_arg_within(job, MS_ARG_LIVE, "live", 1, 1 << 22))
		return -EINVAL;
	start = ms_now();
	for (u64 i = 0; i < count && !error; i++) {
		domains[i] = load->allocator->create();
		error = domains[i] ? fill(load, domains[i], NULL, load->live) :
				     -ENOMEM;
	}
	job->result->ns = ms_now() - start;
	job->result->ops = count * load->live;
	bytes = max(slab_bytes() - bytes, 0L);
	ms_figure(job, "slab_bytes", bytes);
	ms_figure(job, "bytes_per_entry",
		  DIV_ROUND_UP(bytes, job->result->ops));
	for (u64 i = 0; i < count && domains[i]; i++)
		load->allocator->destroy(domains[i]);
	return error;
}

const struct ms_job_type ms_iova_workloads[] = {
	{ "iova-map", iova_load_run, map },
	{ "iova-contend", iova_load_run, contend },
	{ "iova-depth", iova_load_run, depth },
	{ "iova-worst", iova_load_run, worst },
	{ "iova-misfit", iova_load_run, misfit },
	{ "iova-age", iova_load_run, age },
	{ "iova-exhaust", iova_load_run, exhaust },
	{ "iova-remote", iova_load_run, remote },
	{ "iova-memory", iova_load_run, memory },
	{},
};
