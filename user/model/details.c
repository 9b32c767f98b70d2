// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "model/details.h"

/* So that merging a fleet stays bounded. */
#define MAX_KEPT_SLOW 1024

const char *const context_names[NR_CONTEXTS] = { "task", "softirq",
						 "interrupt" };

void call_stack_free(struct call_stack *stack)
{
	for (size_t i = 0; i < stack->depth; i++) {
		free(stack->frames[i].function);
		free(stack->frames[i].module);
		free(stack->frames[i].file);
	}
	free(stack->frames);
}

static void keep_slow(struct details *details, size_t count)
{
	while (details->nr_slow > count) {
		struct slow_event *event = &details->slow[--details->nr_slow];

		call_stack_free(&event->stack);
		free(event->comm);
		free(event->arguments);
	}
}

void details_free(struct details *details)
{
	for (size_t i = 0; i < details->nr_culprits; i++) {
		call_stack_free(&details->culprits[i].stack);
		free(details->culprits[i].comm);
	}
	keep_slow(details, 0);
	for (size_t i = 0; i < details->nr_domains; i++)
		free(details->domains[i].device);
	free(details->culprits);
	free(details->slow);
	free(details->domains);
}

static bool is_same(const struct culprit *a, const struct culprit *b)
{
	if (a->pid != b->pid || a->stack.depth != b->stack.depth ||
	    !a->comm != !b->comm || !series_key_equal(&a->key, &b->key))
		return false;
	for (size_t i = 0; i < a->stack.depth; i++) {
		const struct stack_frame *x = &a->stack.frames[i],
					 *y = &b->stack.frames[i];

		if (x->offset != y->offset ||
		    strcmp(x->function, y->function) != 0)
			return false;
	}
	return !a->comm || !strcmp(a->comm, b->comm);
}

void details_add_culprit(struct details *details, struct culprit *culprit)
{
	for (size_t i = 0; i < details->nr_culprits; i++) {
		struct spent *spent = &details->culprits[i].spent;

		if (!is_same(&details->culprits[i], culprit))
			continue;
		spent->count += culprit->spent.count;
		spent->timed += culprit->spent.timed;
		spent->sum_ns += culprit->spent.sum_ns;
		spent->max_ns = MAX(spent->max_ns, culprit->spent.max_ns);
		call_stack_free(&culprit->stack);
		free(culprit->comm);
		return;
	}
	*APPEND(details->culprits, details->nr_culprits) = *culprit;
}

static int descending(uint64_t a, uint64_t b)
{
	return (a < b) - (a > b);
}

static int by_cost(const void *first, const void *second)
{
	const struct spent *a = &((const struct culprit *)first)->spent,
			   *b = &((const struct culprit *)second)->spent;

	return a->sum_ns != b->sum_ns ? descending(a->sum_ns, b->sum_ns) :
					descending(a->count, b->count);
}

static int by_duration(const void *a, const void *b)
{
	return descending(((const struct slow_event *)a)->ns,
			  ((const struct slow_event *)b)->ns);
}

void details_sort(struct details *details)
{
	if (details->nr_culprits)
		qsort(details->culprits, details->nr_culprits,
		      sizeof(*details->culprits), by_cost);
	if (details->nr_slow)
		qsort(details->slow, details->nr_slow, sizeof(*details->slow),
		      by_duration);
}

void details_merge(struct details *into, struct details *from)
{
	for (size_t i = 0; i < from->nr_culprits; i++)
		details_add_culprit(into, &from->culprits[i]);
	for (size_t i = 0; i < from->nr_slow; i++)
		*APPEND(into->slow, into->nr_slow) = from->slow[i];
	for (size_t i = 0; i < from->nr_domains; i++)
		*APPEND(into->domains, into->nr_domains) = from->domains[i];
	from->nr_culprits = from->nr_slow = from->nr_domains = 0;
	into->slow_ns = MAX(into->slow_ns, from->slow_ns);
	details_sort(into);
	keep_slow(into, MAX_KEPT_SLOW);
}

/* Moves the elements whose key does not match from @details to @dropped. */
#define SIFT(list, count)                                                      \
	do {                                                                   \
		size_t kept = 0;                                               \
                                                                               \
		for (size_t i = 0; i < details->count; i++)                    \
			*(series_key_matches(&details->list[i].key, pattern) ? \
				  &details->list[kept++] :                     \
				  APPEND(dropped.list, dropped.count)) =       \
				details->list[i];                              \
		details->count = kept;                                         \
	} while (0)

void details_keep(struct details *details, const char *pattern)
{
	struct details dropped = {};

	SIFT(culprits, nr_culprits);
	SIFT(slow, nr_slow);
	SIFT(domains, nr_domains);
	details_free(&dropped);
}
