// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "capture/iova_event.h"
#include "trace/capture/call_log.h"

/* From a probe on alloc_iova_fast() to one on the alloc_iova() inside it. */
#define MOST_STACK_BETWEEN 2048

uint64_t pages_in_tree(const struct logged_call *call)
{
	bool is_fast = call->type == CALL_ALLOC_FAST ||
		       call->type == CALL_FREE_FAST;
	uint64_t pages = 1;

	if (!is_fast || call->pages > MOST_CACHED_PAGES)
		return call->pages;
	while (pages < call->pages)
		pages *= 2;
	return pages;
}

/* NULL if there is no room for another. */
static struct logged_domain *domain_of(struct call_log *log,
				       const struct call_record *record)
{
	bool is_new = record->type == CALL_INIT_DOMAIN;
	struct logged_domain *domain;

	for (size_t i = log->nr_domains; i--;) {
		if (log->domains[i].address != record->domain)
			continue;
		if (!is_new)
			return &log->domains[i];
		log->domains[i].address = 0;
	}
	if (log->nr_domains == MAX_DOMAIN_NUMBER)
		return NULL;
	domain = APPEND(log->domains, log->nr_domains);
	*domain = (struct logged_domain){ record->domain, record->granule,
					  record->start_pfn,
					  .is_older = !is_new };
	return domain;
}

static struct logged_call *take_unclaimed(struct call_log *log, size_t index)
{
	struct unclaimed *taken = &log->unclaimed[index];
	struct logged_call *call = &log->calls[taken->call];

	memmove(taken, taken + 1,
		(--log->nr_unclaimed - index) * sizeof(*taken));
	return call;
}

/*
 * Takes the latest alloc_iova() that may have run within @outer and got @pfn, with its stack
 * from @least to *@stack, and sets *@stack to that. NULL if there is none.
 */
static struct logged_call *claim(struct call_log *log,
				 const struct logged_call *outer, uint64_t pfn,
				 uint64_t least, uint64_t *stack)
{
	for (size_t i = log->nr_unclaimed; i--;) {
		const struct unclaimed *each = &log->unclaimed[i];
		const struct logged_call *inner = &log->calls[each->call];

		if (inner->domain == outer->domain && inner->pfn == pfn &&
		    inner->limit == outer->limit && each->stack >= least &&
		    each->stack <= *stack) {
			*stack = each->stack;
			return take_unclaimed(log, i);
		}
	}
	return NULL;
}

/*
 * An alloc_iova_fast() takes the place of its search, whose order among other CPUs' calls
 * is the one that shaped the tree. Returns whether it made one.
 */
static bool replace_search(struct call_log *log, const struct logged_call *fast,
			   uint64_t outer_stack)
{
	uint64_t stack = outer_stack - 1;
	struct logged_call *search = claim(
		log, fast, fast->pfn, outer_stack - MOST_STACK_BETWEEN, &stack);

	if (!search)
		return false;
	*search = *fast;
	/* If it may flush, that may have been its second search. */
	search = fast->flag ? claim(log, fast, 0, stack, &stack) : NULL;
	if (search)
		search->is_inner = true;
	return true;
}

/* A range that has been freed was the result of no call still in progress. */
static void forget_search(struct call_log *log, const struct logged_call *free)
{
	for (size_t i = log->nr_unclaimed; i--;) {
		const struct logged_call *search =
			&log->calls[log->unclaimed[i].call];

		if (search->domain == free->domain && search->pfn == free->pfn)
			take_unclaimed(log, i);
	}
}

static void append(struct call_log *log, const struct logged_call *call,
		   uint64_t stack)
{
	if (call->type == CALL_ALLOC) {
		if (log->nr_unclaimed == MOST_UNCLAIMED)
			take_unclaimed(log, 0);
		log->unclaimed[log->nr_unclaimed++] =
			(struct unclaimed){ log->nr_calls, stack };
	}
	if (log->nr_calls == log->room) {
		log->room = MIN(2 * log->room ?: 1024, log->most_calls);
		log->calls =
			xreallocarray(log->calls, log->room, sizeof(*call));
	}
	log->calls[log->nr_calls++] = *call;
}

/* A search at the very end may lack the alloc_iova_fast() around it. */
static void stop_at_full(struct call_log *log)
{
	size_t last = log->nr_unclaimed - 1;

	if (!log->is_full && log->nr_unclaimed &&
	    log->unclaimed[last].call + 1 == log->nr_calls)
		take_unclaimed(log, last)->is_inner = true;
	log->is_full = true;
}

void call_log_add(struct call_log *log, const struct call_record *record)
{
	struct logged_domain *domain;
	struct logged_call call = {
		record->pfn,	    record->pages,	  record->limit,
		.cpu = record->cpu, .type = record->type, .flag = record->flag
	};

	/* A domain may be put that was never set up. */
	if (!record->granule)
		return;
	domain = domain_of(log, record);
	if (domain && record->type == CALL_PUT_DOMAIN)
		domain->address = 0;
	if (!domain || log->is_full || log->nr_calls == log->most_calls) {
		stop_at_full(log);
		return;
	}
	call.domain = (uint16_t)(domain - log->domains);
	if (call.type == CALL_FREE || call.type == CALL_FREE_FAST)
		forget_search(log, &call);
	if (call.type == CALL_ALLOC_FAST) {
		if (replace_search(log, &call, record->stack))
			return;
		call.is_cache_hit = call.pfn && call.pages <= MOST_CACHED_PAGES;
	}
	append(log, &call, record->stack);
}

void call_log_free(struct call_log *log)
{
	for_each_in(domain, log->domains, log->nr_domains)
		free(domain->listed);
	free(log->domains);
	free(log->calls);
}
