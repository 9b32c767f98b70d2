// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/phrase.h"
#include "capture/contents.h"
#include "replay/iova_check.h"

struct domain {
	uint64_t start;
	struct contents taken; /* by callers and by reserves */
	/* Callers' ranges as the tree has them, and those that the cache may still hold. */
	struct contents in_tree;
	/* Reserves that overlapped one of those. The entry is the reserve's line. */
	struct contents contested;
};

struct model {
	struct domain *domains;
	struct range *
		ranges; /* what each got, as the tree has it; from page 0 if nothing */
};

static struct model model_create(const struct iova_steps *steps)
{
	return (struct model){
		xcalloc(steps->nr_domains, sizeof(struct domain)),
		xcalloc(steps->nr_ranges + 1, sizeof(struct range))
	};
}

static void domain_empty(struct domain *domain)
{
	contents_free(&domain->taken);
	contents_free(&domain->in_tree);
	contents_free(&domain->contested);
}

static void model_free(struct model *model, const struct iova_steps *steps)
{
	for_each_in(domain, model->domains, steps->nr_domains)
		domain_empty(domain);
	free(model->domains);
	free(model->ranges);
}

static struct range range_at(uint64_t first, uint64_t pages, uint64_t entry)
{
	return (struct range){ first, first + pages - 1, entry };
}

/* One less than the power of two at or above @pages. */
static uint64_t low_bits_of(uint64_t pages)
{
	return pages > 1 ? UINT64_MAX >> __builtin_clzll(pages - 1) : 0;
}

/* The bits that must be clear in the first page of what the step gets. */
static uint64_t alignment_mask(const struct ms_iova_step *step)
{
	return step->flags & MS_IOVA_UNALIGNED ? 0 : low_bits_of(step->pages);
}

/* alloc_iova_fast() rounds a small request up, so that it can be cached. */
static uint64_t pages_in_tree(const struct ms_iova_step *step)
{
	return step->action == MS_IOVA_ALLOC_FAST &&
			       step->pages <= MOST_CACHED_PAGES ?
		       low_bits_of(step->pages) + 1 :
		       step->pages;
}

static void take(struct model *model, const struct ms_iova_step *step,
		 uint64_t first)
{
	struct domain *domain = &model->domains[step->domain];

	model->ranges[step->range] = range_at(first, pages_in_tree(step), 1);
	if (!first && step->action != MS_IOVA_HOLD)
		return;
	contents_store(&domain->taken, range_at(first, step->pages, 1));
	contents_store(&domain->in_tree, model->ranges[step->range]);
}

static void give_back(struct model *model, const struct ms_iova_step *step)
{
	struct domain *domain = &model->domains[step->domain];
	struct range range = model->ranges[step->range];

	if (!range.first)
		return;
	range.entry = 0;
	contents_store(&domain->taken, range_at(range.first, step->pages, 0));
	if (step->action == MS_IOVA_FREE || step->pages > MOST_CACHED_PAGES)
		contents_store(&domain->in_tree, range);
}

static void reserve(struct domain *domain, const struct ms_iova_step *step)
{
	struct range range = range_at(step->pfn, step->pages, step->line);

	contents_store(&domain->taken, range);
	if (contents_overlap(&domain->in_tree, range))
		contents_store(&domain->contested, range);
}

/* @pfn is what the step got, if it is an allocation. */
static void follow(struct model *model, const struct ms_iova_step *step,
		   uint64_t pfn)
{
	struct domain *domain = &model->domains[step->domain];

	switch (step->action) {
	case MS_IOVA_CREATE:
		domain->start = step->pfn;
		break;
	case MS_IOVA_DESTROY:
		domain_empty(domain);
		break;
	case MS_IOVA_RESERVE:
		reserve(domain, step);
		break;
	case MS_IOVA_HOLD:
		take(model, step, step->pfn);
		break;
	case MS_IOVA_ALLOC:
	case MS_IOVA_ALLOC_FAST:
		if (!(step->flags & MS_IOVA_FAILED))
			take(model, step, pfn);
		break;
	case MS_IOVA_CACHE:
	case MS_IOVA_FREE:
	case MS_IOVA_FREE_FAST:
		give_back(model, step);
		break;
	}
}

/* Returns NULL, or how @got is not what the step asked for. */
static const char *misplacement(const struct domain *domain,
				const struct ms_iova_step *step,
				struct range got)
{
	if (got.first < domain->start || got.last < got.first)
		return "is outside the domain";
	if (got.last > step->pfn)
		return "is above the limit";
	return got.first & alignment_mask(step) ? "is not aligned" : NULL;
}

static struct iova_fault check_range(const struct domain *domain,
				     const struct ms_iova_step *step,
				     uint64_t pfn)
{
	struct range got = range_at(pfn, step->pages, 0);
	const char *wrong = misplacement(domain, step, got);
	const struct range *contested = NULL;

	if (!wrong && contents_overlap(&domain->taken, got)) {
		wrong = "is in use";
		contested = contents_overlap(&domain->contested, got);
	}
	if (!wrong)
		return (struct iova_fault){};
	return (struct iova_fault){
		phrase("handed out %#" PRIx64 "-%#" PRIx64 ", which %s,",
		       got.first, got.last, wrong),
		step->line, contested ? (uint32_t)contested->entry : 0
	};
}

struct iova_fault iova_check(const struct iova_steps *steps,
			     const struct ms_iova_outcome outcomes[])
{
	struct model model = model_create(steps);
	struct iova_fault fault = {};

	for (uint32_t i = 0; i < steps->count; i++) {
		const struct ms_iova_step *step = &steps->all[i];

		if (MS_IOVA_IS_ALLOC(step->action) && outcomes[i].pfn)
			fault = check_range(&model.domains[step->domain], step,
					    outcomes[i].pfn);
		if (fault.what)
			break;
		follow(&model, step, outcomes[i].pfn);
	}
	model_free(&model, steps);
	return fault;
}

static bool has_room(const struct domain *domain,
		     const struct ms_iova_step *step)
{
	uint64_t pages = pages_in_tree(step), end = step->pfn + 1;

	while (end >= pages) {
		struct range place = range_at(
			(end - pages) & ~alignment_mask(step), pages, 0);
		const struct range *in_the_way;

		if (place.first < domain->start)
			break;
		in_the_way = contents_overlap(&domain->taken, place) ?:
				     contents_overlap(&domain->in_tree, place);
		if (!in_the_way)
			return true;
		end = in_the_way->first;
	}
	return false;
}

bool iova_request_fits(const struct iova_steps *steps,
		       const struct ms_iova_outcome outcomes[], uint32_t index)
{
	const struct ms_iova_step *request = &steps->all[index];
	struct model model = model_create(steps);
	bool fits;

	for (uint32_t i = 0; i < index; i++)
		follow(&model, &steps->all[i], outcomes[i].pfn);
	fits = has_room(&model.domains[request->domain], request);
	model_free(&model, steps);
	return fits;
}
