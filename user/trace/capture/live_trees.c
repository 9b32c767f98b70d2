// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>

#include "trace/capture/live_trees.h"

/* A tree starts with its address, so a bare address serves as a key too. */
static int by_address(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

struct live_tree *live_trees_find(const struct live_trees *trees,
				  uint64_t address)
{
	struct live_tree **found =
		tfind(&address, &trees->by_address, by_address);

	return found ? *found : NULL;
}

static uint32_t take_number(struct live_trees *trees)
{
	if (trees->nr_free)
		return trees->free_numbers[--trees->nr_free];
	trees->free_numbers = xreallocarray(trees->free_numbers,
					    ++trees->nr_numbers,
					    sizeof(*trees->free_numbers));
	return trees->nr_numbers;
}

struct live_tree *live_trees_add(struct live_trees *trees, uint64_t address)
{
	struct live_tree *tree = xcalloc(1, sizeof(*tree));

	tree->address = address;
	tree->number = take_number(trees);
	must(tsearch(tree, &trees->by_address, by_address));
	return tree;
}

static void free_tree(void *tree)
{
	contents_free(&((struct live_tree *)tree)->vmas);
	free(tree);
}

void live_trees_remove(struct live_trees *trees, struct live_tree *tree)
{
	trees->free_numbers[trees->nr_free++] = tree->number;
	tdelete(tree, &trees->by_address, by_address);
	free_tree(tree);
}

void live_trees_free(struct live_trees *trees)
{
	tdestroy(trees->by_address, free_tree);
	free(trees->free_numbers);
}
