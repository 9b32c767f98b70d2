// SPDX-License-Identifier: GPL-2.0-only
#include "trace/capture/earlier_ranges.h"

static int compare_with_listed(const void *pfn, const void *element)
{
	const struct listed_range *range = element;

	return *(const uint64_t *)pfn > range->last ?
		       -1 :
		       *(const uint64_t *)pfn < range->first;
}

/* Returns whether it is the first to touch those pages. */
static bool touch(struct earlier_ranges *earlier, struct range range)
{
	bool is_first = !contents_overlap(&earlier->touched, range);

	contents_store(&earlier->touched, range);
	return is_first;
}

static void hold(struct earlier_ranges *earlier, struct range range)
{
	*APPEND(earlier->held, earlier->nr_held) =
		(struct earlier_range){ .first = range.first,
					.pages = range.last - range.first + 1 };
}

/* free_iova() is given one page of its range, and no size. */
static void follow_unsized_free(struct earlier_ranges *earlier,
				const struct logged_domain *domain,
				uint64_t pfn)
{
	struct range range = { pfn, pfn, 1 };
	const struct listed_range *listed;

	if (contents_overlap(&earlier->touched, range))
		return;
	listed = domain->nr_listed ?
			 bsearch(&pfn, domain->listed, domain->nr_listed,
				 sizeof(*listed), compare_with_listed) :
			 NULL;
	if (listed &&
	    !contents_overlap(&earlier->touched,
			      (struct range){ listed->first, listed->last, 1 }))
		range = (struct range){ listed->first, listed->last, 1 };
	else
		earlier->is_partial = true;
	touch(earlier, range);
	hold(earlier, range);
}

static void note_search(struct earlier_ranges *earlier,
			const struct logged_domain *domain, uint64_t pfn)
{
	uint64_t *first =
		&earlier->first_found[iova_cursor_of(domain->granule, pfn)];

	if (!*first)
		*first = pfn;
}

static void follow(struct earlier_ranges *earlier,
		   const struct logged_domain *domain,
		   const struct logged_call *call)
{
	struct range range = { call->pfn, call->pfn + pages_in_tree(call) - 1,
			       1 };
	bool is_alloc = call->type == CALL_ALLOC ||
			call->type == CALL_ALLOC_FAST;
	bool is_free = call->type == CALL_FREE || call->type == CALL_FREE_FAST;

	if (!domain->is_older || !call->pfn)
		return;
	if (is_alloc && !call->is_cache_hit)
		note_search(earlier, domain, call->pfn);
	if (call->type == CALL_FREE && !call->pages) {
		follow_unsized_free(earlier, domain, call->pfn);
		return;
	}
	if (range.last < range.first || !touch(earlier, range))
		return;
	if (is_free || call->is_cache_hit)
		hold(earlier, range);
	if (call->is_cache_hit)
		*APPEND(earlier->cached, earlier->nr_cached) =
			(struct earlier_range){ .first = call->pfn,
						.cpu = call->cpu };
}

static int highest_first(const void *left, const void *right)
{
	const struct earlier_range *a = left, *b = right;

	return COMPARE(b->first, a->first);
}

static void add_untouched(struct earlier_ranges *earlier,
			  const struct logged_domain *domain)
{
	for_each_in(listed, domain->listed, domain->nr_listed) {
		struct range range = { listed->first, listed->last, 1 };

		if (touch(earlier, range))
			hold(earlier, range);
	}
	earlier->is_partial |= domain->is_older && !domain->is_listed;
	SORT(earlier->held, earlier->nr_held, highest_first);
	contents_free(&earlier->touched);
}

struct earlier_ranges *earlier_ranges_find(const struct call_log *log)
{
	struct earlier_ranges *all = xcalloc(log->nr_domains + 1, sizeof(*all));

	for_each_in(call, log->calls, log->nr_calls)
		follow(&all[call->domain], &log->domains[call->domain], call);
	for (size_t i = 0; i < log->nr_domains; i++)
		add_untouched(&all[i], &log->domains[i]);
	return all;
}

void earlier_ranges_free(struct earlier_ranges *all, size_t count)
{
	for_each_in(earlier, all, count) {
		free(earlier->held);
		free(earlier->cached);
	}
	free(all);
}
