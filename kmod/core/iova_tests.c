// SPDX-License-Identifier: GPL-2.0-only
/* The maple tree IOVA allocator against a bitmap, while node allocations fail. */

#include <linux/array_size.h>
#include <linux/atomic.h>
#include <linux/bitmap.h>
#include <linux/bitops.h>
#include <linux/cpumask.h>
#include <linux/log2.h>
#include <linux/minmax.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "kmod/core/core.h"
#include "kmod/faults.h"

#define SPACE 16384
#define PHASE_OPS 5000
#define THREADS 4
#define HELD_PER_THREAD 128

struct request {
	unsigned long pages, limit, align;
};

struct model {
	struct ms_job *job;
	const struct ms_iova_ops *ops;
	struct ms_domain *domain;
	DECLARE_BITMAP(taken, SPACE);
	/* Of the single-threaded test */
	struct ms_range live[SPACE];
	unsigned int nr_live;
	struct request request;
	atomic64_t deferred, injected, refused;
};

static struct request any_request(u64 *random)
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

static bool has_fit(const struct model *model, const struct request *request)
{
	return bitmap_find_next_zero_area((unsigned long *)model->taken,
					  request->limit + 1, 1, request->pages,
					  request->align - 1) <= request->limit;
}

/* Atomic, so that two threads given one page both cannot succeed. */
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

	/* The allocator remembers its last search, so repeat many. */
	if (!request.pages || ms_random(&model->job->random, 2))
		request = model->request = any_request(&model->job->random);
	pfn = model->ops->alloc(model->domain, request.pages, request.limit,
				request.align > 1);

	if (pfn) {
		model->live[model->nr_live++] =
			(struct ms_range){ pfn, pfn + request.pages - 1 };
		return claim(model, &request, pfn);
	}
	atomic64_inc(&model->refused);
	if (faults->failed == failed && has_fit(model, &request))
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

	if (!model->ops->find(model->domain, pfn, &found) ||
	    found.first != range.first || found.last != range.last)
		return ms_fail(model->job, "the range %lu-%lu was lost",
			       range.first, range.last);
	*slot = model->live[--model->nr_live];
	unclaim(model, range);
	atomic64_add(model->ops->free(model->domain, pfn), &model->deferred);
	/* A second free must do nothing, even to a deferred range. */
	if (model->ops->find(model->domain, pfn, &found) ||
	    model->ops->free(model->domain, pfn))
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
	bool whole = model->ops->reserve(model->domain, first, last);

	for (unsigned long pfn = first; pfn <= last; pfn++) {
		struct ms_range found;

		if (test_bit(pfn, model->taken))
			continue;
		if (!model->ops->find(model->domain, pfn, &found)) {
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
	u64 phase = op / PHASE_OPS, dice = ms_random(&model->job->random, 100);
	unsigned long flags;
	int error;

	faults->percent = phase % 4 * 10;
	flags = ms_faults_begin(faults);
	if (model->nr_live &&
	    dice < percent_frees[phase % ARRAY_SIZE(percent_frees)])
		error = try_free(model);
	else if (dice == 99)
		error = try_reserve(model, faults);
	else
		error = try_alloc(model, faults);
	ms_faults_end(flags);
	return error ?: ms_breathe();
}

static int alone(struct model *model)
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

/* A place that one thread, or an interrupt on its behalf, fills and empties. */
struct turn {
	struct model *model;
	struct ms_faults faults;
	struct holding {
		struct ms_range range;
		bool cached;
	} held[HELD_PER_THREAD], *holding;
	int error;
};

static void take(struct turn *turn, struct holding *holding)
{
	struct model *model = turn->model;
	struct request request = any_request(&turn->faults.random);
	u64 failed = turn->faults.failed;
	unsigned long pfn;

	/* The threads never hold enough to leave no room for this. */
	request = (struct request){ min(request.pages, 8UL), SPACE - 1,
				    min(request.align, 8UL) };
	holding->cached = !ms_random(&turn->faults.random, 4);
	if (holding->cached)
		pfn = model->ops->alloc_fast(model->domain, request.pages,
					     request.limit, true);
	else
		pfn = model->ops->alloc(model->domain, request.pages,
					request.limit, request.align > 1);
	if (pfn) {
		holding->range =
			(struct ms_range){ pfn, pfn + request.pages - 1 };
		turn->error = claim(model, &request, pfn);
	} else if (turn->faults.failed == failed) {
		turn->error = ms_fail(model->job,
				      "%lu pages were refused, though they fit",
				      request.pages);
	}
}

static void give_back(struct model *model, struct holding *holding)
{
	struct ms_range range = holding->range;

	holding->range.first = 0;
	unclaim(model, range);
	if (holding->cached)
		model->ops->free_fast(model->domain, range.first,
				      range.last - range.first + 1);
	else
		atomic64_add(model->ops->free(model->domain, range.first),
			     &model->deferred);
}

static void play_fair(struct turn *turn)
{
	if (turn->holding->range.first)
		give_back(turn->model, turn->holding);
	else
		take(turn, turn->holding);
}

static void play(void *turn)
{
	unsigned long flags = ms_faults_begin(&((struct turn *)turn)->faults);

	play_fair(turn);
	ms_faults_end(flags);
}

static int take_turns(struct ms_worker *worker)
{
	struct turn *turn = kzalloc(sizeof(*turn), GFP_KERNEL);
	struct model *model = worker->shared;
	int error = 0;

	if (!turn)
		return -ENOMEM;
	turn->model = model;
	turn->faults =
		(struct ms_faults){ .percent = 30, .random = worker->random };
	for (u64 op = 0; op < worker->job->args[MS_ARG_OPS] / THREADS && !error;
	     op++) {
		unsigned int other = cpumask_any_but(cpu_online_mask,
						     raw_smp_processor_id());

		turn->holding =
			&turn->held[ms_random(&worker->random, HELD_PER_THREAD)];
		/*
		 * Some turns interrupt whatever another CPU is doing. Faults need
		 * interrupts off, so some have none, and can be interrupted.
		 */
		if (op % 4 == 1)
			play_fair(turn);
		else if (op % 16 || other >= nr_cpu_ids ||
			 smp_call_function_single(other, play, turn, true))
			play(turn);
		error = turn->error ?: ms_worker_breathe(worker);
	}
	for (struct holding *holding = turn->held;
	     holding < turn->held + HELD_PER_THREAD && !error; holding++)
		if (holding->range.first)
			give_back(model, holding);
	atomic64_add(turn->faults.failed, &model->injected);
	kfree(turn);
	return error;
}

static int together(struct model *model)
{
	return ms_run_workers(model->job, THREADS, take_turns, model);
}

/* With everything freed, the whole space must be one range again. */
static int check_nothing_lost(struct model *model)
{
	/* A request that cannot succeed flushes the caches. */
	model->ops->alloc_fast(model->domain, SPACE, SPACE - 1, true);
	if (model->ops->alloc(model->domain, SPACE - 1, SPACE - 1, false) != 1)
		return ms_fail(model->job, "some range was never given back");
	ms_figure(model->job, "injected_failures",
		  atomic64_read(&model->injected));
	ms_figure(model->job, "deferred_frees",
		  atomic64_read(&model->deferred));
	ms_figure(model->job, "refused_requests",
		  atomic64_read(&model->refused));
	return atomic64_read(&model->injected) ?
		       0 :
		       ms_fail(model->job,
			       "no allocation failed, so this proves nothing");
}

static int with_model(struct ms_job *job, int (*test)(struct model *model))
{
	const struct ms_engine *engine = job->engine;
	struct model *model = kvzalloc(sizeof(*model), GFP_KERNEL);
	long nodes = engine->live_nodes ? engine->live_nodes() : 0;
	int error;

	if (!model)
		return -ENOMEM;
	model->job = job;
	model->ops = engine->allocators[MS_MAPLE];
	model->domain = model->ops->create();
	error = model->domain ? ms_faults_arm(engine) : -ENOMEM;
	if (!error) {
		error = test(model) ?: check_nothing_lost(model);
		ms_faults_disarm(engine);
	}
	if (model->domain)
		model->ops->destroy(model->domain);
	kvfree(model);
	if (!error && engine->live_nodes && engine->live_nodes() != nodes)
		return ms_fail(job, "%ld nodes leaked",
			       engine->live_nodes() - nodes);
	return error;
}

static int model_test(struct ms_job *job)
{
	return with_model(job, alone);
}

static int concurrent_test(struct ms_job *job)
{
	return with_model(job, together);
}

const struct ms_task ms_iova_tests[] = {
	{ "iova_model", model_test },
	{ "iova_concurrent", concurrent_test },
	{},
};
