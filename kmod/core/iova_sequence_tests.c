// SPDX-License-Identifier: GPL-2.0-only
/* Sequences of calls whose answers are known, for every IOVA allocator, the kernel's too. */

#include <linux/bitmap.h>
#include <linux/delay.h>

#include "kmod/core/core.h"

#define MAX_STEPS 20
/* More than the maple allocator keeps outside its tree. */
#define RANGES_FOR_A_TREE 16
/* Enough to fill several magazines, so that most pass through the depot. */
#define CACHED_PAGES 2000

struct step {
	enum {
		END,
		TAKE,
		REFUSE,
		TAKE_ALIGNED,
		REFUSE_ALIGNED,
		FREE
	} action;
	/* The size in units; for FREE, the index of the step that took the range. */
	unsigned long argument;
};

struct sequence {
	unsigned long unit_pages, space_units;
	struct step steps[MAX_STEPS];
};

static int play_once(struct ms_job *job,
		     const struct ms_iova_allocator *allocator,
		     struct ms_domain *domain, const struct sequence *sequence)
{
	/* The first unit has page 0, which no request gets. So it is not a part of the space. */
	unsigned long limit =
		(1 + sequence->space_units) * sequence->unit_pages - 1;
	unsigned long pfns[MAX_STEPS];

	if (!allocator->reserve(domain, 1, sequence->unit_pages - 1))
		return -ENOMEM;
	for (unsigned int i = 0; sequence->steps[i].action != END; i++) {
		const struct step *step = &sequence->steps[i];
		unsigned long pages = step->argument * sequence->unit_pages;
		bool aligned = step->action == TAKE_ALIGNED ||
			       step->action == REFUSE_ALIGNED;
		bool fits = step->action == TAKE ||
			    step->action == TAKE_ALIGNED;

		if (step->action == FREE) {
			allocator->free(domain, pfns[step->argument]);
			continue;
		}
		pfns[i] = allocator->alloc(domain, pages, limit, aligned);
		if (!pfns[i] == fits)
			return ms_fail(job, "step %u: %lu pages were %s", i,
				       pages,
				       pfns[i] ?
					       "taken, though they do not fit" :
					       "refused, though they fit");
	}
	return 0;
}

/* In @domain, and again in one that has other ranges above the sequence's. */
static int play(struct ms_job *job, const struct ms_iova_allocator *allocator,
		struct ms_domain *domain, const struct sequence *sequence)
{
	struct ms_domain *crowded = allocator->create();
	int error = crowded ? play_once(job, allocator, domain, sequence) :
			      -ENOMEM;

	for (int i = 0; i < RANGES_FOR_A_TREE && !error; i++)
		if (!allocator->alloc(crowded, 1, LONG_MAX, false))
			error = -ENOMEM;
	error = error ?: play_once(job, allocator, crowded, sequence);
	if (crowded)
		allocator->destroy(crowded);
	return error;
}

/* In MiB. The only place for the first 2, and for the last 5, is above where the last search ended. */
static int search_goes_back_up(struct ms_job *job,
			       const struct ms_iova_allocator *allocator,
			       struct ms_domain *domain)
{
	static const struct sequence sequence = { 256,
						  1024,
						  { { TAKE, 500 },
						    { TAKE, 12 },
						    { TAKE, 499 },
						    { FREE, 1 },
						    { TAKE, 13 },
						    { TAKE, 2 },
						    { REFUSE, 11 },
						    { TAKE, 5 },
						    { TAKE, 5 },
						    { FREE, 7 },
						    { TAKE, 5 },
						    { REFUSE, 1 } } };

	return play(job, allocator, domain, &sequence);
}

/*
 * The holes are units 8, 6 and 3 to 4, and each has too many pages to count in 32 bits.
 * An aligned request for 2 fits only once unit 5 is free as well.
 */
static int huge_sizes_are_exact(struct ms_job *job,
				const struct ms_iova_allocator *allocator,
				struct ms_domain *domain)
{
	static const struct sequence sequence = { 1UL << 33,
						  8,
						  { { TAKE, 1 },
						    { TAKE, 1 },
						    { TAKE, 1 },
						    { TAKE, 1 },
						    { TAKE, 2 },
						    { TAKE, 2 },
						    { FREE, 0 },
						    { FREE, 2 },
						    { FREE, 4 },
						    { REFUSE, 3 },
						    { TAKE, 2 },
						    { FREE, 10 },
						    { REFUSE_ALIGNED, 2 },
						    { FREE, 3 },
						    { TAKE_ALIGNED, 2 },
						    { TAKE_ALIGNED, 1 },
						    { TAKE, 1 },
						    { TAKE, 1 },
						    { REFUSE, 1 } } };

	return play(job, allocator, domain, &sequence);
}

static int take_each_page_once(struct ms_job *job,
			       const struct ms_iova_allocator *allocator,
			       struct ms_domain *domain)
{
	DECLARE_BITMAP(taken, CACHED_PAGES + 1) = {};

	for (unsigned int count = 0; count < CACHED_PAGES; count++) {
		unsigned long pfn =
			allocator->alloc_fast(domain, 1, CACHED_PAGES, true);

		if (!pfn)
			return ms_fail(job, "the cache has lost %u pages",
				       CACHED_PAGES - count);
		if (pfn > CACHED_PAGES || __test_and_set_bit(pfn, taken))
			return ms_fail(job, "page %lu was not free", pfn);
	}
	return 0;
}

static int cache_loses_nothing(struct ms_job *job,
			       const struct ms_iova_allocator *allocator,
			       struct ms_domain *domain)
{
	for (int round = 0; round < 3; round++) {
		int error = take_each_page_once(job, allocator, domain);

		if (error)
			return error;
		for (unsigned long pfn = 1; pfn <= CACHED_PAGES; pfn++)
			allocator->free_fast(domain, pfn, 1);
	}
	/* This size is not cached, and fits only after a flush. */
	if (!allocator->alloc_fast(domain, 512, CACHED_PAGES, true))
		return ms_fail(job, "a flush did not empty the cache");
	return 0;
}

/* The space is full, and all of it cached: more than the CPUs and a trimmed depot keep. */
static int depot_is_trimmed(struct ms_job *job,
			    const struct ms_iova_allocator *allocator,
			    struct ms_domain *domain)
{
	unsigned long pages = (3 * num_online_cpus() + 2) * 128;

	for (unsigned long count = 0; count < pages; count++)
		if (!allocator->alloc_fast(domain, 1, pages, false))
			return -ENOMEM;
	for (unsigned long pfn = 1; pfn <= pages; pfn++)
		allocator->free_fast(domain, pfn, 1);
	for (int waited_ms = 0; waited_ms < 10000; waited_ms += 10) {
		if (allocator->alloc(domain, 1, pages, false))
			return 0;
		msleep(10);
	}
	return ms_fail(job, "the depot gave nothing back in 10 seconds");
}

static int in_new_domain(struct ms_job *job,
			 const struct ms_iova_allocator *allocator)
{
	int (*test)(struct ms_job * job,
		    const struct ms_iova_allocator *allocator,
		    struct ms_domain *domain) = job->type->body;
	struct ms_domain *domain = allocator->create();
	int error;

	if (!domain)
		return -ENOMEM;
	error = test(job, allocator, domain);
	allocator->destroy(domain);
	return error;
}

static int on_each_allocator(struct ms_job *job)
{
	return ms_test_each_allocator(job, in_new_domain);
}

const struct ms_job_type ms_iova_sequence_tests[] = {
	{ "iova_retry", on_each_allocator, search_goes_back_up },
	{ "iova_huge", on_each_allocator, huge_sizes_are_exact },
	{ "iova_cache", on_each_allocator, cache_loses_nothing },
	{ "iova_depot", on_each_allocator, depot_is_trimmed },
	{},
};
