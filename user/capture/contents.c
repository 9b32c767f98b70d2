// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>

#include "base/base.h"
#include "capture/contents.h"

/* The ranges in a tree do not overlap, so a search finds one that overlaps its key. */
static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return a->last < b->first ? -1 : a->first > b->last;
}

static void add(struct contents *contents, struct range range)
{
	struct range *kept = must(malloc(sizeof(*kept)));

	*kept = range;
	must(tsearch(kept, &contents->root, compare_ranges));
	contents->digest += range_digest(kept);
	contents->nr_ranges++;
}

/* @range must take the place of @old in the order. */
static void replace(struct contents *contents, struct range *old,
		    struct range range)
{
	contents->digest += range_digest(&range) - range_digest(old);
	*old = range;
}

static void drop(struct contents *contents, struct range *old)
{
	tdelete(old, &contents->root, compare_ranges);
	contents->digest -= range_digest(old);
	contents->nr_ranges--;
	free(old);
}

static void cut_out(struct contents *contents, struct range *old,
		    const struct range *cut)
{
	struct range below = { old->first, cut->first - 1, old->entry },
		     above = { cut->last + 1, old->last, old->entry };
	bool has_below = old->first < cut->first;
	bool has_above = old->last > cut->last;

	if (has_below || has_above)
		replace(contents, old, has_below ? below : above);
	else
		drop(contents, old);
	if (has_below && has_above)
		add(contents, above);
}

void contents_store(struct contents *contents, struct range range)
{
	struct range **found;

	while ((found = tfind(&range, &contents->root, compare_ranges))) {
		struct range *old = *found;

		if (range.entry && old->first == range.first &&
		    old->last == range.last) {
			replace(contents, old, range);
			return;
		}
		cut_out(contents, old, &range);
	}
	if (range.entry)
		add(contents, range);
}

const struct range *contents_overlap(const struct contents *contents,
				     struct range range)
{
	struct range **found = tfind(&range, &contents->root, compare_ranges);

	return found ? *found : NULL;
}

static void copy_node(const void *node, VISIT visit, void *copy)
{
	if (visit == postorder || visit == leaf)
		add(copy, **(const struct range *const *)node);
}

void contents_copy(struct contents *copy, const struct contents *original)
{
	twalk_r(original->root, copy_node, copy);
}

void contents_free(struct contents *contents)
{
	tdestroy(contents->root, free);
	*contents = (struct contents){};
}
