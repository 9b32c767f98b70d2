// SPDX-License-Identifier: GPL-2.0-only
/* Sequences of calls whose answers are known, for every IOVA allocator, the kernel's too. */

#include <linux/bitmap.h>

#include "kmod/core/core.h"

#define MAX_STEPS 16
/* Enough to fill several magazines, so that most pass through the depot. */
#define CACHED_PAGES 2000

struct step {
	enum {
		END,
		TAKE,
		REFUSE,
		FREE
	} action;
	/* The size in units; for FREE, the index of the step that took the range. */
	unsigned long argument;
};

struct sequence {
	unsigned long unit_pages, space_units;
	struct step steps[MAX_STEPS];
};

static int play(struct ms_job *job, const struct ms_iova_allocator *allocator,
		struct ms_domain *domain, const struct sequence *sequence)
{
	unsigned long limit = sequence->space_units * sequence->unit_pages;
	unsigned long pfns[MAX_STEPS];

	for (unsigned int i = 0; sequence->steps[i].action != END; i++) {
		const struct step *step = &sequence->steps[i];
		unsigned long pages = step->argument * sequence->unit_pages;

		if (step->action == FREE) {
			allocator->free(domain, pfns[step->argument]);
			continue;
		}
		pfns[i] = allocator->alloc(domain, pages, limit, false);
		if (!pfns[i] != (step->action == REFUSE))
			return ms_fail(job, "step %u: %lu pages were %s", i,
				       pages,
				       pfns[i] ?
					       "taken, though they do not fit" :
					       "refused, though they fit");
	}
	return 0;
}

/* In MiB. The only place for the 2 is above where the last search ended. */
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
						    { TAKE, 10 } } };

	return play(job, allocator, domain, &sequence);
}

/* The holes are of 1, 1 and 2 units, and each has too many pages to count in 32 bits. */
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
						    { REFUSE, 2 },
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
	{},
};
