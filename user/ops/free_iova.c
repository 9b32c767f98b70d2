// SPDX-License-Identifier: GPL-2.0-only
/* free_iova(): giving a range back to a domain's tree. */
#include "base/phrase.h"
#include "ops/rows.h"
#include "trace/session.h"

static const struct op_path paths[] = {
	{ .name = "ok" },
	{ .name = "deferred" },
	{ .name = UNKNOWN_PATH },
	{},
};

static const char *describe_arguments(struct session *session,
				      const uint64_t *args)
{
	return phrase("domain %u",
		      session_number_address(session, args[ARG_DOMAIN]));
}

const struct operation free_iova_operation = {
	.name = "free_iova",
	.function = "free_iova",
	.paths = paths,
	.total = &iova_total,
	.unknown_means_missed = true,
	.sources = &iova_sources,
	.describe_arguments = describe_arguments,
};
