// SPDX-License-Identifier: GPL-2.0-only
/* free_iova(): giving a range back to a domain's tree. */
#include "ops/rows.h"

static const struct op_path paths[] = {
	{ .name = "ok" },
	{ .name = "deferred" },
	{ .name = UNKNOWN_PATH },
	{},
};

const struct operation free_iova_operation = {
	.name = "free_iova",
	.function = "free_iova",
	.paths = paths,
	.total = &iova_total,
	.unknown_means_missed = true,
	.sources = &iova_sources,
	.describe_arguments = describe_iova_domain,
};
