// SPDX-License-Identifier: GPL-2.0-only
/* Tests each IOVA allocator against a bitmap, while node allocations fail. */

#include <linux/array_size.h>
#include <linux/atomic.h>
#include <linux/bitmap.h>
#include <linux/bitops.h>
#include <linux/completion.h>
#include <linux/container_of.h>
#include <linux/cpumask.h>
#include <linux/irq_work.h>
#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/preempt.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/string.h>

#include "kmod/core/core.h"
#include "kmod/faults.h"

#define SPACE 16384
#define PHASE_OPS 5000
#define THREADS 4
#define SLOTS_PER_THREAD 128

struct request {
	unsigned long pages, limit, align;
};

struct model {
	struct ms_job *job;
	const struct ms_iova_allocator *allocator;
	struct ms_domain *domain;
	DECLARE_BITMAP(taken, SPACE);
	/* The single-threaded test's ranges, and its last request. */
	struct ms_range live[SPACE];
	unsigned int nr_live;
	struct request request;
	atomic64_t deferred, injected, refused;
};

static struct request random_request(u64 *random)
{
	struct request request = {
		1 + ms_random(random, ms_random(random, 8) ? 6 : 100),
		SPACE - 1, 1
	};

	if (!ms_random(random, 4))
		request.limit = ms_random(random, 8) * (SPACE / 8) + 77;
	if (ms_random(random, 4))
		request.align = roundup_pow_of_two(request.pages);
	return request;
}

/* Whether the request fits at @lowest or above. */
static bool has_fit(const struct model *model, const struct request *request,
		    unsigned long lowest)
{
	return bitmap_find_next_zero_area((unsigned long *)model->taken,
					  request->limit + 1, lowest,
					  request->pages,
					  request->align - 1) <= request->limit;
}

/* Marks the pages as taken. It is atomic, so it notices two threads with one page. */
static int claim(struct model *model, const struct request *request,
		 unsigned long pfn)
{
	if (pfn + request->pages - 1 > request->limit || pfn % request->align)
		return ms_fail(
			model->job,
			"%lu pages at %lu break the limit %lu or the alignment %lu",
			request->pages, pfn, request->limit, request->align);
	for (unsigned long page = pfn; page < pfn + request->pages; page++)
		if (test_and_set_bit(page, model->taken))
			return ms_fail(model->job,
				       "page %lu was handed out twice", page);
	return 0;
}

static void unclaim(struct model *model, struct ms_range range)
{
	for (unsigned long page = range.first; page <= range.last; page++)
		clear_bit(page, model->taken);
	smp_mb__after_atomic();
}

static int try_alloc(struct model *model, struct ms_faults *faults)
{
	struct request request = model->request;
	u64 failed = faults->failed;
	unsigned long pfn;

	/* The allocator remembers its last search, so repeat half of the requests. */
	if (!request.pages || ms_random(&model->job->random, 2))
		request = model->request = random_request(&model->job->random);
	pfn = model->allocator->alloc(model->domain, request.pages,
				      request.limit, request.align > 1);

	/* The bitmap's search is slow, so it checks one place in four. */
	if (pfn && model->allocator->takes_highest_fit &&
	    model->nr_live % 4 == 0 && has_fit(model, &request, pfn + 1))
		return ms_fail(model->job,
			       "%lu pages at %lu would fit higher up",
			       request.pages, pfn);
	if (pfn) {
		model->live[model->nr_live++] =
			(struct ms_range){ pfn, pfn + request.pages - 1 };
		return claim(model, &request, pfn);
	}
	atomic64_inc(&model->refused);
	if (faults->failed == failed && has_fit(model, &request, 1))
		return ms_fail(
			model->job,
			"%lu pages aligned to %lu were refused below %lu, though they fit",
			request.pages, request.align, request.limit);
	return 0;
}

static int try_free(struct model *model)
{
	struct ms_range *slot =
		&model->live[ms_random(&model->job->random, model->nr_live)];
	struct ms_range range = *slot, found;
	unsigned long pfn =
		range.first +
		ms_random(&model->job->random, range.last - range.first + 1);

	if (!model->allocator->find(model->domain, pfn, &found) ||
	    found.first != range.first || found.last != range.last)
		return ms_fail(model->job, "the range %lu-%lu was lost",
			       range.first, range.last);
	*slot = model->live[--model->nr_live];
	unclaim(model, range);
	atomic64_add(model->allocator->free(model->domain, pfn),
		     &model->deferred);
	/* A second free must do nothing, even to a deferred range. */
	if (model->allocator->find(model->domain, pfn, &found) ||
	    model->allocator->free(model->domain, pfn))
		return ms_fail(
			model->job,
			"the range %lu-%lu is still there after its free",
			range.first, range.last);
	return 0;
}

static int try_reserve(struct model *model, struct ms_faults *faults)
{
	unsigned long first = 1 + ms_random(&model->job->random, SPACE - 41);
	unsigned long last = first + ms_random(&model->job->random, 40);
	u64 failed = faults->failed;
	bool whole = model->allocator->reserve(model->domain, first, last);

	for (unsigned long pfn = first; pfn <= last; pfn++) {
		struct ms_range found;

		if (test_bit(pfn, model->taken))
			continue;
		if (!model->allocator->find(model->domain, pfn, &found)) {
			if (whole || faults->failed == failed)
				return ms_fail(
					model->job,
					"reserving %lu-%lu left %lu free",
					first, last, pfn);
			continue;
		}
		model->live[model->nr_live++] = found;
		if (found.first != pfn ||
		    claim(model,
			  &(struct request){ found.last - pfn + 1, last, 1 },
			  pfn))
			return ms_fail(model->job,
				       "reserving %lu-%lu took %lu-%lu", first,
				       last, found.first, found.last);
	}
	return 0;
}

/* Phases fill the space, churn it, and empty it, at 0 to 30% of failures. */
static int step(struct model *model, struct ms_faults *faults, u64 op)
{
	static const unsigned int percent_frees[] = {
		15, 15, 45, 45, 70, 85, 52
	};
	u64 phase = op / PHASE_OPS, roll = ms_random(&model->job->random, 100);
	unsigned long flags;
	int error;

	faults->percent = phase % 4 * 10;
	flags = ms_faults_begin(faults);
	if (model->nr_live &&
	    roll < percent_frees[phase % ARRAY_SIZE(percent_frees)])
		error = try_free(model);
	else if (roll == 99)
		error = try_reserve(model, faults);
	else
		error = try_alloc(model, faults);
	ms_faults_end(flags);
	return error ?: ms_yield();
}

static int run_single_threaded(struct model *model)
{
	struct ms_faults faults = { .random = model->job->random };
	int error = 0;

	for (u64 op = 0; op < model->job->args[MS_ARG_OPS] && !error; op++)
		error = step(model, &faults, op + PHASE_OPS);
	while (model->nr_live && !error)
		error = try_free(model);
	atomic64_add(faults.failed, &model->injected);
	return error;
}

/* One thread of the concurrent test. Each step fills or empties one of its slots. */
struct tester {
	struct model *model;
	struct ms_faults faults;
	struct slot {
		struct ms_range range; /* first is 0 if it is empty */
		bool cached; /* it came from alloc_fast */
	} slots[SLOTS_PER_THREAD];
	struct slot *slot; /* of this step */
	int error;
	struct irq_work interrupt;
	struct completion interrupt_done;
};

static void alloc_into(struct tester *tester, struct slot *slot)
{
	struct model *model = tester->model;
	struct request request = random_request(&tester->faults.random);
	u64 failed = tester->faults.failed;
	unsigned long pfn;

	/* The threads never hold enough to leave no room for this. */
	request = (struct request){ min(request.pages, 8UL), SPACE - 1,
				    min(request.align, 8UL) };
	slot->cached = !ms_random(&tester->faults.random, 4);
	if (slot->cached)
		pfn = model->allocator->alloc_fast(model->domain, request.pages,
						   request.limit, true);
	else
		pfn = model->allocator->alloc(model->domain, request.pages,
					      request.limit, request.align > 1);
	if (pfn) {
		slot->range = (struct ms_range){ pfn, pfn + request.pages - 1 };
		tester->error = claim(model, &request, pfn);
	} else if (tester->faults.failed == failed &&
		   (in_task() || !model->allocator->may_refuse_in_interrupts)) {
		tester->error = ms_fail(
			model->job, "%lu pages were refused, though they fit",
			request.pages);
	}
}

static void free_from(struct model *model, struct slot *slot)
{
	struct ms_range range = slot->range;

	slot->range.first = 0;
	unclaim(model, range);
	if (slot->cached)
		model->allocator->free_fast(model->domain, range.first,
					    range.last - range.first + 1);
	else
		atomic64_add(model->allocator->free(model->domain, range.first),
			     &model->deferred);
}

static void alloc_or_free(struct tester *tester)
{
	if (tester->slot->range.first)
		free_from(tester->model, tester->slot);
	else
		alloc_into(tester, tester->slot);
}

static void alloc_or_free_with_faults(struct tester *tester)
{
	unsigned long flags = ms_faults_begin(&tester->faults);

	alloc_or_free(tester);
	ms_faults_end(flags);
}

/* Like a device's handler, and unlike an IPI's, this runs in a thread on PREEMPT_RT. */
static void step_in_interrupt(struct irq_work *interrupt)
{
	struct tester *tester =
		container_of(interrupt, struct tester, interrupt);

	alloc_or_free_with_faults(tester);
	complete(&tester->interrupt_done);
}

static void raise_interrupt(void *interrupt)
{
	irq_work_queue(interrupt);
}

/* Takes the step in an interrupt on another CPU. Returns false if there is none. */
static bool step_on_other_cpu(struct tester *tester)
{
	unsigned int other =
		cpumask_any_but(cpu_online_mask, raw_smp_processor_id());

	if (other >= nr_cpu_ids ||
	    smp_call_function_single(other, raise_interrupt, &tester->interrupt,
				     true))
		return false;
	wait_for_completion(&tester->interrupt_done);
	return true;
}

static int thread_main(struct ms_worker *worker)
{
	struct tester *tester = kzalloc(sizeof(*tester), GFP_KERNEL);
	struct model *model = worker->shared;
	int error = 0;

	if (!tester)
		return -ENOMEM;
	tester->model = model;
	tester->interrupt = IRQ_WORK_INIT(step_in_interrupt);
	init_completion(&tester->interrupt_done);
	tester->faults =
		(struct ms_faults){ .percent = 30, .random = worker->random };
	for (u64 op = 0; op < worker->job->args[MS_ARG_OPS] / THREADS && !error;
	     op++) {
		tester->slot = &tester->slots[ms_random(&worker->random,
							SLOTS_PER_THREAD)];
		/*
		 * One step in 16 interrupts another CPU. Faults need interrupts off,
		 * so one in 4 goes without them, and can itself be interrupted.
		 */
		if (op % 4 == 1)
			alloc_or_free(tester);
		else if (op % 16 || !step_on_other_cpu(tester))
			alloc_or_free_with_faults(tester);
		error = tester->error ?: ms_worker_yield(worker);
	}
	for (struct slot *slot = tester->slots;
	     slot < tester->slots + SLOTS_PER_THREAD && !error; slot++)
		if (slot->range.first)
			free_from(model, slot);
	atomic64_add(tester->faults.failed, &model->injected);
	irq_work_sync(&tester->interrupt);
	kfree(tester);
	return error;
}

static int run_concurrently(struct model *model)
{
	return ms_run_workers(model->job, THREADS, thread_main, model);
}

/* With everything freed, the whole space must be one range again. */
static int check_nothing_lost(struct model *model)
{
	/* A request that cannot succeed flushes the caches. */
	model->allocator->alloc_fast(model->domain, SPACE, SPACE - 1, true);
	if (model->allocator->alloc(model->domain, SPACE - 1, SPACE - 1,
				    false) != 1)
		return ms_fail(model->job, "some range was never given back");
	if (!model->allocator->uses_maple_nodes)
		return 0;
	ms_figure(model->job, "injected_failures",
		  atomic64_read(&model->injected));
	ms_figure(model->job, "deferred_frees",
		  atomic64_read(&model->deferred));
	ms_figure(model->job, "refused_requests",
		  atomic64_read(&model->refused));
	if (!atomic64_read(&model->injected))
		return ms_fail(model->job,
			       "no allocation failed, so this proves nothing");
	return 0;
}

static int test_allocator(struct ms_job *job,
			  const struct ms_iova_allocator *allocator)
{
	int (*test)(struct model * model) = job->type->body;
	const struct ms_engine *engine = job->engine;
	struct model *model = kvzalloc(sizeof(*model), GFP_KERNEL);
	long nodes = engine->carried ? engine->live_nodes() : 0;
	int error;

	if (!model)
		return -ENOMEM;
	model->job = job;
	model->allocator = allocator;
	model->domain = allocator->create();
	error = model->domain ? ms_faults_arm(engine) : -ENOMEM;
	if (!error) {
		error = test(model) ?: check_nothing_lost(model);
		ms_faults_disarm(engine);
	}
	if (model->domain)
		allocator->destroy(model->domain);
	kvfree(model);
	if (!error && engine->carried && engine->live_nodes() != nodes)
		return ms_fail(job, "%ld nodes leaked",
			       engine->live_nodes() - nodes);
	return error;
}

int ms_test_each_allocator(
	struct ms_job *job,
	int (*test)(struct ms_job *job,
		    const struct ms_iova_allocator *allocator))
{
	const size_t size = sizeof(job->result->message);
	char *message = job->result->message;
	int error = 0;

	for (unsigned int i = 0; i < MS_NR_ALLOCATORS && !error; i++) {
		const struct ms_iova_allocator *allocator =
			ms_engine_allocator(job->engine, i);

		error = allocator ? test(job, allocator) : 0;
		if (error == MS_JOB_FAILED) {
			strlcat(message, ", in allocator ", size);
			strlcat(message, allocator->name, size);
		}
	}
	return error;
}

static int test_if_exact(struct ms_job *job,
			 const struct ms_iova_allocator *allocator)
{
	return allocator->inexact ? 0 : test_allocator(job, allocator);
}

static int test_exact_allocators(struct ms_job *job)
{
	return ms_test_each_allocator(job, test_if_exact);
}

const struct ms_job_type ms_iova_tests[] = {
	{ "iova_model", test_exact_allocators, run_single_threaded },
	{ "iova_concurrent", test_exact_allocators, run_concurrently },
	{},
};
