// SPDX-License-Identifier: GPL-2.0-only
#include "trace/capture/call_history.h"
#include "trace/capture/earlier_ranges.h"
#include "trace/capture/transcript.h"

/* The entries of live ranges. */
enum {
	SUITS_CACHE = 1,
	ONLY_FOR_TREE,
};

struct domain {
	bool is_written;
	struct contents live; /* each range is named by its first page */
};

struct writing {
	struct capture_request *request;
	const struct call_log *log;
	struct earlier_ranges *earlier;
	struct domain *domains;
	uint64_t unpaired; /* calls whose other half must have been lost */
};

static void write_event(const struct writing *writing, uint16_t index,
			struct iova_event event)
{
	event.domain = index + 1;
	transcript_add_call(writing->request, &event);
}

static uint64_t granule_of(const struct writing *writing,
			   const struct logged_call *call)
{
	return writing->log->domains[call->domain].granule;
}

/* @event is the line that names the range, and @pages what it takes in the tree. */
static void mark_live(struct domain *domain, const struct iova_event *event,
		      uint64_t pages)
{
	contents_store(&domain->live,
		       (struct range){ event->name, event->name + pages - 1,
				       iova_suits_cache(event) ?
					       SUITS_CACHE :
					       ONLY_FOR_TREE });
}

/*
 * Returns whether a live range had any of those pages, and makes @release the line that
 * frees it. That is a plain free if the format does not let the range go in the cache.
 */
static bool take_live(struct domain *domain, uint64_t first, uint64_t pages,
		      struct iova_event *release)
{
	const struct range *found = contents_overlap(
		&domain->live, (struct range){ first, first + pages - 1, 0 });

	if (!found)
		return false;
	release->name = found->first;
	if (found->entry == ONLY_FOR_TREE)
		release->kind = IOVA_FREE;
	contents_store(&domain->live,
		       (struct range){ found->first, found->last, 0 });
	return true;
}

static void begin_domain(const struct writing *writing, uint16_t index)
{
	const struct logged_domain *logged = &writing->log->domains[index];
	const struct earlier_ranges *earlier = &writing->earlier[index];
	struct domain *domain = &writing->domains[index];

	domain->is_written = true;
	write_event(writing, index,
		    (struct iova_event){ .kind = IOVA_DOMAIN,
					 .granule = logged->granule,
					 .first = MAX(logged->start_pfn, 1),
					 .is_partial = earlier->is_partial });
	for_each_in(held, earlier->held, earlier->nr_held) {
		struct iova_event event = { .kind = IOVA_HELD,
					    .first = held->first,
					    .name = held->first,
					    .pages = held->pages };

		write_event(writing, index, event);
		mark_live(domain, &event, held->pages);
	}
	for_each_in(page, earlier->first_found, NR_IOVA_CURSORS)
		if (*page && earlier->nr_held)
			write_event(writing, index,
				    (struct iova_event){ .kind = IOVA_CURSOR,
							 .first = *page });
	/* The cache hands out first what it was given last. */
	for (size_t i = earlier->nr_cached; i--;) {
		struct iova_event event = { .kind = IOVA_CACHED,
					    .cpu = earlier->cached[i].cpu };

		take_live(domain, earlier->cached[i].first, 1, &event);
		write_event(writing, index, event);
	}
}

/* Whatever had the pages that @call got must have been freed. */
static void write_lost_frees(struct writing *writing,
			     const struct logged_call *call)
{
	for (;;) {
		struct iova_event event = { .kind = call->is_cache_hit ?
							    IOVA_FREE_FAST :
							    IOVA_FREE,
					    .cpu = call->cpu };

		if (!take_live(&writing->domains[call->domain], call->pfn,
			       pages_in_tree(call), &event))
			return;
		write_event(writing, call->domain, event);
		writing->unpaired++;
	}
}

static void write_alloc(struct writing *writing, const struct logged_call *call)
{
	struct domain *domain = &writing->domains[call->domain];
	bool is_fast = call->type == CALL_ALLOC_FAST;
	struct iova_event event = {
		.kind = is_fast ? IOVA_ALLOC_FAST : IOVA_ALLOC,
		.name = call->pfn,
		.has_failed = !call->pfn,
		.pages = call->pages,
		.limit = MIN(call->limit,
			     iova_last_page(granule_of(writing, call))),
		.cpu = call->cpu,
		.is_unaligned = !is_fast && !call->flag,
		.never_flushes = is_fast && !call->flag,
	};

	if (call->pfn)
		write_lost_frees(writing, call);
	write_event(writing, call->domain, event);
	if (call->pfn)
		mark_live(domain, &event, pages_in_tree(call));
}

/* A free_iova() of what is not live is the cache's own, which a replay makes by itself. */
static void write_free(struct writing *writing, const struct logged_call *call)
{
	bool is_fast = call->type == CALL_FREE_FAST;
	struct iova_event event = { .kind = is_fast ? IOVA_FREE_FAST :
						      IOVA_FREE,
				    .cpu = call->cpu };

	if (take_live(&writing->domains[call->domain], call->pfn, 1, &event))
		write_event(writing, call->domain, event);
	else
		writing->unpaired += is_fast;
}

static void write_call(struct writing *writing, const struct logged_call *call)
{
	bool is_written = writing->domains[call->domain].is_written;
	uint64_t granule = granule_of(writing, call),
		 last = iova_last_page(granule);
	/* The kernel refuses any other, and the format has no way to say it. */
	bool is_sized = call->pages - 1 < iova_most_pages(granule);

	if (call->is_inner || (!is_written && call->type == CALL_PUT_DOMAIN))
		return;
	if (!is_written)
		begin_domain(writing, call->domain);
	switch (call->type) {
	case CALL_PUT_DOMAIN:
		write_event(writing, call->domain,
			    (struct iova_event){ .kind = IOVA_DOMAIN_END });
		break;
	case CALL_RESERVE:
		if (is_sized && call->pfn <= last - (call->pages - 1))
			write_event(writing, call->domain,
				    (struct iova_event){ .kind = IOVA_RESERVE,
							 .first = call->pfn,
							 .pages =
								 call->pages });
		break;
	case CALL_ALLOC:
	case CALL_ALLOC_FAST:
		if (is_sized)
			write_alloc(writing, call);
		break;
	case CALL_FREE:
	case CALL_FREE_FAST:
		write_free(writing, call);
		break;
	}
}

void call_history_write(struct capture_request *request,
			const struct call_log *log)
{
	struct writing writing = { request, log, earlier_ranges_find(log),
				   .domains = xcalloc(log->nr_domains + 1,
						      sizeof(struct domain)) };

	for_each_in(call, log->calls, log->nr_calls)
		write_call(&writing, call);
	transcript_end_calls(request, MAX(log->lost, writing.unpaired),
			     log->is_full);
	for_each_in(domain, writing.domains, log->nr_domains)
		contents_free(&domain->live);
	free(writing.domains);
	earlier_ranges_free(writing.earlier, log->nr_domains);
}
