// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "ops/rows.h"

#define ADDRESS_OF_OPERATION(name) &name##_operation,
const struct operation *const operations[] = { OPERATIONS(ADDRESS_OF_OPERATION)
						       NULL };

const struct operation *const swept_operation = &store_operation;
const struct operation *const replayed_operation = &store_operation;
const struct operation *const replayed_request = &alloc_iova_fast_operation;
const struct operation *const replayed_search = &alloc_iova_operation;
const struct operation *const replayed_free = &free_iova_operation;

static const struct op_tree no_tree;
static const struct op_path no_path;
static const struct operation no_operation = { .paths = &no_path };

const struct operation *operation_named(const char *name)
{
	for_each_operation(op)
		if (!strcmp(op->name, name))
			return op;
	for_each_in(op, replay_operations, NR_REPLAY_OPERATIONS)
		if (!strcmp(op->name, name))
			return op;
	return &no_operation;
}

const struct op_tree *op_tree_named(const struct operation *op,
				    const char *name)
{
	for (const struct op_tree *tree = op->trees; tree && tree->name; tree++)
		if (!strcmp(tree->name, name))
			return tree;
	return &no_tree;
}

const struct op_path *op_path_named(const struct operation *op,
				    const char *name)
{
	for (const struct op_path *path = op->paths; path->name; path++)
		if (!strcmp(path->name, name))
			return path;
	return &no_path;
}

bool op_has_nested(const struct operation *op)
{
	for_each_operation(other)
		if (other->nests_in == op)
			return true;
	return false;
}
