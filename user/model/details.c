// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "model/details.h"

/* So that merging a fleet stays bounded. */
#define MAX_KEPT_SLOW 1024

static void truncate_slow(struct details *details, size_t count)
{
	while (details->nr_slow > count) {
		struct slow_event *event = &details->slow[--details->nr_slow];

		call_stack_free(&event->stack);
		json_decref(event->unknown);
		free(event->comm);
		free(event->context);
		free(event->arguments);
	}
}

/* Needed whenever the culprits move. The next details_add_culprit() remakes it. */
static void drop_index(struct details *details)
{
	tdestroy(details->index, free);
	details->index = NULL;
	details->nr_indexed = 0;
}

void details_free(struct details *details)
{
	drop_index(details);
	for (size_t i = 0; i < details->nr_culprits; i++) {
		call_stack_free(&details->culprits[i].stack);
		free(details->culprits[i].comm);
	}
	truncate_slow(details, 0);
	for_each_in(domain, details->domains, details->nr_domains)
		domain_free(domain);
	free(details->culprits);
	free(details->slow);
	free(details->domains);
}

/* A node of the index. @identity shares the strings of the culprit at @position. */
struct indexed_culprit {
	struct culprit identity;
	size_t position;
};

/* A stack has no comm, and comes after the processes. */
static int compare_comms(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) : COMPARE(!a, !b);
}

static int by_identity(const void *first, const void *second)
{
	const struct culprit *a = first, *b = second;
	int order = COMPARE(a->pid, b->pid);

	if (!order)
		order = compare_comms(a->comm, b->comm);
	if (!order)
		order = memcmp(&a->key, &b->key, sizeof(a->key));
	if (!order)
		order = call_stack_compare(&a->stack, &b->stack);
	return order;
}

static struct culprit *find_equal(struct details *details,
				  const struct culprit *culprit)
{
	struct indexed_culprit **found;

	for (; details->nr_indexed < details->nr_culprits;
	     details->nr_indexed++) {
		struct indexed_culprit *node = xcalloc(1, sizeof(*node));

		node->position = details->nr_indexed;
		node->identity = details->culprits[node->position];
		found = must(tsearch(node, &details->index, by_identity));
		if (*found != node)
			free(node);
	}
	found = tfind(culprit, &details->index, by_identity);
	return found ? &details->culprits[(*found)->position] : NULL;
}

void details_add_culprit(struct details *details, struct culprit *culprit)
{
	struct culprit *equal = find_equal(details, culprit);

	if (!equal) {
		*APPEND(details->culprits, details->nr_culprits) = *culprit;
		return;
	}
	equal->spent.count += culprit->spent.count;
	equal->spent.timed += culprit->spent.timed;
	equal->spent.sum_ns += culprit->spent.sum_ns;
	equal->spent.max_ns = MAX(equal->spent.max_ns, culprit->spent.max_ns);
	call_stack_free(&culprit->stack);
	free(culprit->comm);
}

static int by_cost(const void *first, const void *second)
{
	const struct spent *a = &((const struct culprit *)first)->spent,
			   *b = &((const struct culprit *)second)->spent;

	return a->sum_ns != b->sum_ns ? COMPARE(b->sum_ns, a->sum_ns) :
					COMPARE(b->count, a->count);
}

static int by_duration(const void *first, const void *second)
{
	const struct slow_event *a = first, *b = second;

	return COMPARE(b->ns, a->ns);
}

void details_sort(struct details *details)
{
	drop_index(details);
	SORT(details->culprits, details->nr_culprits, by_cost);
	SORT(details->slow, details->nr_slow, by_duration);
}

size_t details_merge(struct details *into, struct details *from)
{
	size_t all_slow = into->nr_slow + from->nr_slow;

	for (size_t i = 0; i < from->nr_culprits; i++)
		details_add_culprit(into, &from->culprits[i]);
	for (size_t i = 0; i < from->nr_slow; i++)
		*APPEND(into->slow, into->nr_slow) = from->slow[i];
	for (size_t i = 0; i < from->nr_domains; i++)
		*APPEND(into->domains, into->nr_domains) = from->domains[i];
	from->nr_culprits = from->nr_slow = from->nr_domains = 0;
	into->slow_ns = MAX(into->slow_ns, from->slow_ns);
	SORT(into->slow, into->nr_slow, by_duration);
	truncate_slow(into, MAX_KEPT_SLOW);
	return all_slow - into->nr_slow;
}

/* Moves the elements of the array @list whose key does not match from @from to @to. */
#define MOVE_UNMATCHED(from, to, list, count, pattern)                         \
	do {                                                                   \
		size_t kept = 0;                                               \
                                                                               \
		for (size_t i = 0; i < (from)->count; i++) {                   \
			if (series_key_matches(&(from)->list[i].key, pattern)) \
				(from)->list[kept++] = (from)->list[i];        \
			else                                                   \
				*APPEND((to)->list, (to)->count) =             \
					(from)->list[i];                       \
		}                                                              \
		(from)->count = kept;                                          \
	} while (0)

void details_keep(struct details *details, const char *pattern)
{
	struct details dropped = {};

	drop_index(details);
	MOVE_UNMATCHED(details, &dropped, culprits, nr_culprits, pattern);
	MOVE_UNMATCHED(details, &dropped, slow, nr_slow, pattern);
	MOVE_UNMATCHED(details, &dropped, domains, nr_domains, pattern);
	details_free(&dropped);
}
