// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "base/phrase.h"
#include "capture/contents.h"
#include "replay/iova_check.h"

struct domain {
	uint64_t start;
	struct contents taken;
};

static bool is_aligned(const struct ms_iova_step *step, uint64_t pfn)
{
	/* To the power of two at or above the size. */
	uint64_t low_bits = step->pages > 1 ?
				    UINT64_MAX >>
					    __builtin_clzll(step->pages - 1) :
				    0;

	return step->flags & MS_IOVA_UNALIGNED || !(pfn & low_bits);
}

static const char *fault_in(const struct domain *domain,
			    const struct ms_iova_step *step, struct range got)
{
	if (got.first < domain->start || got.last < got.first)
		return "is outside the domain";
	if (got.last > step->pfn)
		return "is above the limit";
	if (!is_aligned(step, got.first))
		return "is not aligned";
	return contents_overlap(&domain->taken, got) ? "is in use" : NULL;
}

/* Returns NULL, or what is wrong with the range that the step got. */
static const char *follow(struct domain *domain, uint64_t *firsts,
			  const struct ms_iova_step *step, uint64_t pfn)
{
	bool is_alloc = MS_IOVA_IS_ALLOC(step->action);
	uint64_t first = is_alloc		       ? pfn :
			 MS_IOVA_HAS_CPU(step->action) ? firsts[step->range] :
							 step->pfn;
	struct range range = { first, first + step->pages - 1, 1 };
	const char *fault;

	switch (step->action) {
	case MS_IOVA_CREATE:
		domain->start = step->pfn;
		return NULL;
	case MS_IOVA_DESTROY:
		contents_free(&domain->taken);
		return NULL;
	case MS_IOVA_MOVE_CURSOR:
		return NULL;
	case MS_IOVA_HOLD:
		firsts[step->range] = first;
		__attribute__((fallthrough));
	case MS_IOVA_RESERVE:
		contents_store(&domain->taken, range);
		return NULL;
	}
	fault = is_alloc && pfn ? fault_in(domain, step, range) : NULL;
	if (fault)
		return phrase("handed out %#" PRIx64 "-%#" PRIx64 ", which %s,",
			      range.first, range.last, fault);
	if (step->flags & MS_IOVA_FAILED)
		return NULL;
	firsts[step->range] = first;
	range.entry = is_alloc;
	if (first)
		contents_store(&domain->taken, range);
	return NULL;
}

const char *iova_check(const struct iova_steps *steps,
		       const struct ms_iova_outcome outcomes[], uint32_t *line)
{
	struct domain *domains = xcalloc(steps->nr_domains, sizeof(*domains));
	uint64_t *firsts = xcalloc(steps->nr_ranges + 1, sizeof(*firsts));
	const char *fault = NULL;

	for (uint32_t i = 0; i < steps->count && !fault; i++) {
		const struct ms_iova_step *step = &steps->all[i];

		fault = follow(&domains[step->domain], firsts, step,
			       outcomes[i].pfn);
		*line = step->line;
	}
	for_each_in(domain, domains, steps->nr_domains)
		contents_free(&domain->taken);
	free(domains);
	free(firsts);
	return fault;
}
