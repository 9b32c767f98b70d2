// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <search.h>

#include "base/phrase.h"
#include "capture/contents.h"
#include "capture/iova_cursor.h"
#include "capture/iova_steps.h"

/* A range that has been allocated, and not yet freed. */
struct named_range {
	uint64_t name, pages;
	uint32_t index, line;
	bool suits_cache;
};

struct cursor {
	uint64_t given; /* the page of its 'cursor' line, or 0 */
	uint32_t step; /* that moves it, until the page is chosen; then 0 */
};

struct domain {
	void *ranges; /* of tsearch(), by name */
	struct contents held;
	struct cursor cursors[NR_IOVA_CURSORS];
	uint64_t granule, start;
	uint16_t index;
	bool has_begun; /* with anything but held ranges and cursors */
};

struct iova_loading {
	struct domain *domains[MAX_DOMAIN_NUMBER + 1];
	/* By the capture's number of a CPU: the steps' number plus one, or 0. */
	uint16_t cpus[MAX_CAPTURED_CPU + 1];
	uint32_t *spare_indices; /* of ranges that have been freed */
	size_t nr_spare_indices, room_for_steps;
};

static int compare_names(const void *left, const void *right)
{
	const struct named_range *a = left, *b = right;

	return COMPARE(a->name, b->name);
}

static void domain_close(struct domain **place)
{
	if (!*place)
		return;
	tdestroy((*place)->ranges, free);
	contents_free(&(*place)->held);
	free(*place);
	*place = NULL;
}

static int domain_open(struct iova_steps *steps, const struct iova_event *event,
		       struct error *err)
{
	struct domain **place = &steps->loading->domains[event->domain];

	if (*place)
		return fail(err, "end it first, or choose another number",
			    "there is a domain %u already", event->domain);
	if (steps->nr_domains == MS_MAX_IOVA_DOMAINS)
		return fail(err, "cut it down", "it has more than %d domains",
			    MS_MAX_IOVA_DOMAINS);
	*place = xcalloc(1, sizeof(**place));
	(*place)->index = (uint16_t)steps->nr_domains++;
	(*place)->start = event->first;
	(*place)->granule = event->granule;
	steps->partial_domains += event->is_partial;
	return 0;
}

static int check_pages(const struct domain *domain,
		       const struct iova_event *event, struct error *err)
{
	bool is_placed = event->kind == IOVA_HELD ||
			 event->kind == IOVA_RESERVE;
	uint64_t most = iova_last_page(domain->granule);

	if (event->first > most || event->pages > most ||
	    (is_placed && event->pages - 1 > most - event->first))
		return fail(
			err,
			"count in pages of the domain's granule, not in bytes",
			"it goes past page %#" PRIx64
			", the last of a 64-bit address space",
			most);
	if (event->pages > iova_most_pages(domain->granule))
		return fail(err, "split it in two",
			    "the range has more than 2^63 pages");
	return 0;
}

static int add_held(struct iova_steps *steps, struct domain *domain,
		    const struct iova_event *event, struct error *err)
{
	struct range range = { event->first, event->first + event->pages - 1,
			       1 };

	if (domain->has_begun)
		return fail(err, "put it straight after the 'domain' line",
			    "a 'held' range comes after calls on domain %u",
			    event->domain);
	if (contents_overlap(&domain->held, range))
		return fail(err, "give its first page and its number of pages",
			    "it overlaps another 'held' range");
	contents_store(&domain->held, range);
	steps->held_ranges++;
	return 0;
}

static int note_cursor(struct domain *domain, const struct iova_event *event,
		       struct error *err)
{
	struct cursor *cursor =
		&domain->cursors[iova_cursor_of(domain->granule, event->first)];

	if (domain->has_begun)
		return fail(err, "put it straight after the 'held' lines",
			    "a 'cursor' comes after calls on domain %u",
			    event->domain);
	if (cursor->given)
		return fail(
			err, "keep one of the two",
			"domain %u has a 'cursor' on that side of 4 GiB already",
			event->domain);
	cursor->given = event->first;
	return 0;
}

/* A cursor's page is chosen at the first request that uses it, whose limit bounds it. */
static void choose_cursor(struct iova_steps *steps, struct domain *domain,
			  uint64_t limit)
{
	enum iova_cursor which = iova_cursor_of(domain->granule, limit);
	struct cursor *cursor = &domain->cursors[which];
	uint64_t first = domain->start;

	if (!cursor->step)
		return;
	if (which == CURSOR_ABOVE_4G)
		first = MAX(first, iova_page_at_4g(domain->granule));
	steps->all[cursor->step].pfn =
		cursor->given ?
			highest_free_page(&domain->held, first, cursor->given) :
			top_of_widest_gap(&domain->held, first, limit);
	cursor->step = 0;
}

static int name_range(struct iova_steps *steps, struct domain *domain,
		      const struct iova_event *event, struct ms_iova_step *step,
		      struct error *err)
{
	struct iova_loading *loading = steps->loading;
	struct named_range *range = must(malloc(sizeof(*range))), **found;

	*range = (struct named_range){ event->name, event->pages,
				       .line = step->line,
				       .suits_cache = iova_suits_cache(event) };
	found = must(tsearch(range, &domain->ranges, compare_names));
	if (*found != range) {
		free(range);
		return fail(err, "free that one first, or choose another name",
			    "the range of line %" PRIu32
			    " has that name already",
			    (*found)->line);
	}
	range->index =
		loading->nr_spare_indices ?
			loading->spare_indices[--loading->nr_spare_indices] :
			steps->nr_ranges++;
	step->range = range->index;
	return 0;
}

static int forget_range(struct iova_loading *loading, struct domain *domain,
			const struct iova_event *event,
			struct ms_iova_step *step, struct error *err)
{
	struct named_range key = { .name = event->name }, *range,
			   **found =
				   tfind(&key, &domain->ranges, compare_names);

	if (!found)
		return fail(
			err,
			"keep its 'alloc', 'alloc-fast' or 'held' line before this one, and free it once",
			"domain %u has no range %" PRIu64 " (%#" PRIx64
			") at this point",
			event->domain, event->name, event->name);
	range = *found;
	if (event->kind != IOVA_FREE && !range->suits_cache)
		return fail(
			err,
			"allocate it with 'alloc-fast', or free it with 'free'",
			"the range of line %" PRIu32
			" is no aligned power of two, so it cannot go in the cache",
			range->line);
	step->range = range->index;
	step->pages = range->pages;
	*APPEND(loading->spare_indices, loading->nr_spare_indices) =
		range->index;
	tdelete(range, &domain->ranges, compare_names);
	free(range);
	return 0;
}

/* Checks the event against its domain's history, and fills in the step's range. */
static int follow(struct iova_steps *steps, struct domain *domain,
		  const struct iova_event *event, struct ms_iova_step *step,
		  struct error *err)
{
	if (check_pages(domain, event, err))
		return -1;
	switch (event->kind) {
	case IOVA_HELD:
		if (event->first < domain->start)
			step->flags |= MS_IOVA_BELOW_START;
		return add_held(steps, domain, event, err) ?:
			       name_range(steps, domain, event, step, err);
	case IOVA_CURSOR:
		return note_cursor(domain, event, err);
	case IOVA_ALLOC:
	case IOVA_ALLOC_FAST:
		choose_cursor(steps, domain, event->limit);
		return event->has_failed ?
			       0 :
			       name_range(steps, domain, event, step, err);
	case IOVA_CACHED:
	case IOVA_FREE:
	case IOVA_FREE_FAST:
		return forget_range(steps->loading, domain, event, step, err);
	default:
		return 0;
	}
}

static struct ms_iova_step step_of(const struct iova_event *event,
				   uint32_t line)
{
	static const uint8_t actions[NR_IOVA_EVENT_KINDS] = {
		[IOVA_DOMAIN] = MS_IOVA_CREATE,
		[IOVA_DOMAIN_END] = MS_IOVA_DESTROY,
		[IOVA_HELD] = MS_IOVA_HOLD,
		[IOVA_CACHED] = MS_IOVA_CACHE,
		[IOVA_RESERVE] = MS_IOVA_RESERVE,
		[IOVA_ALLOC] = MS_IOVA_ALLOC,
		[IOVA_ALLOC_FAST] = MS_IOVA_ALLOC_FAST,
		[IOVA_FREE] = MS_IOVA_FREE,
		[IOVA_FREE_FAST] = MS_IOVA_FREE_FAST,
	};

	return (struct ms_iova_step){
		.pages = event->pages,
		.pfn = event->first,
		.line = line,
		.action = actions[event->kind],
		.flags = (event->is_unaligned ? MS_IOVA_UNALIGNED : 0) |
			 (event->never_flushes ? MS_IOVA_NO_FLUSH : 0) |
			 (event->has_failed ? MS_IOVA_FAILED : 0),
		.caller = event->caller,
	};
}

static void append(struct iova_steps *steps, struct ms_iova_step step,
		   uint16_t captured_cpu)
{
	struct iova_loading *loading = steps->loading;

	if (MS_IOVA_HAS_CPU(step.action)) {
		if (!loading->cpus[captured_cpu])
			loading->cpus[captured_cpu] =
				(uint16_t)++steps->nr_cpus;
		step.cpu = loading->cpus[captured_cpu] - 1;
	}
	if (steps->count == loading->room_for_steps) {
		loading->room_for_steps = 2 * loading->room_for_steps ?: 1024;
		steps->all = xreallocarray(steps->all, loading->room_for_steps,
					   sizeof(step));
	}
	steps->all[steps->count++] = step;
	steps->nr_calls += MS_IOVA_IS_CALL(step.action);
}

/* Ends the set-up of what the domain held, with a step for each cursor. */
static void domain_begin(struct iova_steps *steps, struct domain *domain,
			 uint32_t line)
{
	domain->has_begun = true;
	if (!domain->held.nr_ranges)
		return;
	for_each_in(cursor, domain->cursors, NR_IOVA_CURSORS) {
		cursor->step = steps->count;
		append(steps,
		       (struct ms_iova_step){ .pages = 1,
					      .line = line,
					      .domain = domain->index,
					      .action = MS_IOVA_MOVE_CURSOR },
		       0);
	}
}

static bool describes_start(const struct iova_event *event)
{
	return event->kind == IOVA_DOMAIN || event->kind == IOVA_HELD ||
	       event->kind == IOVA_CURSOR;
}

int iova_steps_add(void *context, const struct iova_event *event, uint32_t line,
		   struct error *err)
{
	struct ms_iova_step step = step_of(event, line);
	struct iova_steps *steps = context;
	struct domain **domain;

	steps->is_full |= event->kind == IOVA_CALLS_FULL;
	if (event->kind == IOVA_CALLS_LOST)
		steps->lost_calls += event->count;
	if (!event->domain)
		return 0;
	if (!steps->loading)
		steps->loading = xcalloc(1, sizeof(*steps->loading));
	if (event->kind == IOVA_DOMAIN && domain_open(steps, event, err))
		return -1;
	domain = &steps->loading->domains[event->domain];
	if (!*domain)
		return fail(
			err,
			"keep its 'domain' line before this one, and its 'domain-end' after",
			"there is no domain %u at this point", event->domain);
	if (!(*domain)->has_begun && !describes_start(event))
		domain_begin(steps, *domain, line);
	if (follow(steps, *domain, event, &step, err))
		return -1;
	step.domain = (*domain)->index;
	if (event->kind != IOVA_CURSOR)
		append(steps, step, event->cpu);
	if (event->kind == IOVA_DOMAIN_END)
		domain_close(domain);
	return 0;
}

int iova_steps_load(struct iova_steps *steps, const char *path,
		    struct error *err)
{
	const struct capture_visitors visitors = { .call = iova_steps_add,
						   .call_context = steps };
	struct capture_heading heading;
	int status;

	*steps = (struct iova_steps){};
	status = capture_read(path, &heading, &visitors, err);
	capture_heading_free(&heading);
	if (!status && !steps->nr_calls)
		return fail(
			err,
			"capture on a machine whose devices are behind an IOMMU, or see docs/capture-format.md",
			"%s has no IOVA call to replay", path);
	return status;
}

void iova_steps_free(struct iova_steps *steps)
{
	if (steps->loading) {
		for_each_in(domain, steps->loading->domains,
			    MAX_DOMAIN_NUMBER + 1)
			domain_close(domain);
		free(steps->loading->spare_indices);
	}
	free(steps->loading);
	free(steps->all);
	*steps = (struct iova_steps){};
}

void iova_steps_doubts(const struct iova_steps *steps, struct strlist *doubts)
{
	if (steps->lost_calls)
		strlist_add(
			doubts,
			phrase("the capture lost %s, so its domains may hold other ranges than the kernel's did",
			       counted_text(steps->lost_calls, "IOVA call")));
	if (steps->partial_domains)
		strlist_add(
			doubts,
			phrase("the capture could not list the earlier ranges of %s of its domains, so searches there may be shorter, and fail less often, than the kernel's",
			       count_text(steps->partial_domains)));
	if (steps->is_full)
		strlist_add(
			doubts,
			"the capture reached its size limit, so it has only the first IOVA calls");
}
