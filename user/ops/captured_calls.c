// SPDX-License-Identifier: GPL-2.0-only
/*
 * The rows of a replay of IOVA calls. Its total is of the captured calls, each with all that
 * it does, as only those are the same work on every allocator. "record" has none of these.
 */
#include "ops/rows.h"

static const struct op_path alloc_paths[] = {
	{ .name = "ok" },
	{ .name = "failed" },
	{},
};

static const struct op_path alloc_fast_paths[] = {
	{ .name = "cache_hit" },
	{ .name = "cache_miss" },
	{ .name = "oversize" },
	{ .name = "failed" },
	{},
};

static const struct op_path free_paths[] = {
	{ .name = "ok" },
	{},
};

const struct operation replay_operations[NR_REPLAY_OPERATIONS] = {
	[CAPTURED_ALLOC] = { "alloc", "alloc_iova", .paths = alloc_paths,
			     .total = &iova_total },
	[CAPTURED_ALLOC_FAST] = { "alloc_fast", "alloc_iova_fast",
				  .paths = alloc_fast_paths,
				  .total = &iova_total },
	[CAPTURED_FREE] = { "free", "free_iova", .paths = free_paths,
			    .total = &iova_total },
	[CAPTURED_FREE_FAST] = { "free_fast", "free_iova_fast",
				 .paths = free_paths, .total = &iova_total },
	[TREE_SEARCH] = { "search", "alloc_iova", .paths = alloc_paths },
};
