// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>

#include "trace/capture/range_set.h"

struct range {
	uint64_t first, last;
};

/* Ranges that overlap count as equal. */
static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return (a->first > b->last) - (a->last < b->first);
}

static struct range *find_overlap(const struct range_set *set, uint64_t first,
				  uint64_t last)
{
	struct range **found = tfind(&(struct range){ first, last },
				     &set->by_index, compare_ranges);

	return found ? *found : NULL;
}

static void add_in_gap(struct range_set *set, uint64_t first, uint64_t last)
{
	struct range *range = xcalloc(1, sizeof(*range));

	*range = (struct range){ first, last };
	must(tsearch(range, &set->by_index, compare_ranges));
	set->count++;
}

void range_set_clear(struct range_set *set, uint64_t first, uint64_t last)
{
	struct range *range;

	while ((range = find_overlap(set, first, last))) {
		struct range old = *range;

		if (old.first < first) {
			range->last = first - 1;
			if (old.last > last)
				add_in_gap(set, last + 1, old.last);
		} else if (old.last > last) {
			range->first = last + 1;
		} else {
			tdelete(range, &set->by_index, compare_ranges);
			free(range);
			set->count--;
		}
	}
}

void range_set_add(struct range_set *set, uint64_t first, uint64_t last)
{
	const struct range *old = find_overlap(set, first, last);

	/* fork stores each range again. */
	if (old && old->first == first && old->last == last)
		return;
	if (old)
		range_set_clear(set, first, last);
	add_in_gap(set, first, last);
}

static void copy_range(const void *node, VISIT visit, void *copy)
{
	const struct range *range = *(struct range *const *)node;

	if (visit == postorder || visit == leaf)
		add_in_gap(copy, range->first, range->last);
}

struct range_set range_set_copy(const struct range_set *original)
{
	struct range_set copy = {};

	twalk_r(original->by_index, copy_range, &copy);
	return copy;
}

void range_set_free(struct range_set *set)
{
	tdestroy(set->by_index, free);
	*set = (struct range_set){};
}
