// SPDX-License-Identifier: GPL-2.0-only
/* alloc_iova_fast(): the per-CPU cache, with alloc_iova() behind it. */
#include "ops/rows.h"

static const struct op_path paths[] = {
	{ "cache_hit", .has_no_nested_call = true },
	/* A miss is known by the call to alloc_iova() inside it. */
	{ "cache_miss", .count_loss = "unseen_allocations" },
	{ .name = "oversize" },
	{ .name = "failed" },
	{ .name = UNKNOWN_PATH },
	{},
};

const struct operation alloc_iova_fast_operation = {
	.name = "alloc_iova_fast",
	.function = "alloc_iova_fast",
	.paths = paths,
	.unknown_means_missed = true,
	.sources = &iova_sources,
	.describe_arguments = describe_iova_request,
};
