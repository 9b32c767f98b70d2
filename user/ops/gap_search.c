// SPDX-License-Identifier: GPL-2.0-only
/* vm_unmapped_area(): the search of an address space for room for a mapping. */
#include <inttypes.h>
#include <unistd.h>

#include "bpf/vma_ops.h"
#include "ops/rows.h"
#include "trace/source/function.h"

#include "gap_search.skel.h"

FUNCTION_SOURCES(gap_search, "gap searches");

#define STALL_NS 1000000

static const struct op_total total = {
	.name = "gap_search",
	.title = "all gap searches",
	.adjective = "gap search",
	.events = "searches",
	.events_in_full = "gap searches",
	.if_unobservable = "gap searches unobservable",
	.matters_from_ns = STALL_NS,
};

static const struct op_tree trees[] = {
	{ "vma", "Gap searches (vma)", .is_address_space = true },
	{},
};

static const struct op_path paths[] = {
	[OUTCOME_OK] = { .name = "ok" },
	[OUTCOME_FAILED] = { .name = "failed", .always_kept = true },
	[OUTCOME_UNKNOWN] = { .name = UNKNOWN_PATH },
	{},
};

static const char *describe_arguments(struct session *session,
				      const uint64_t *args)
{
	/* The mask leaves out the bits within a page. */
	uint64_t alignment = (args[ARG_ALIGN_MASK] | (getpagesize() - 1)) + 1;

	return phrase("length %" PRIu64 ", alignment %" PRIu64
		      ", limits %#" PRIx64 "-%#" PRIx64 ", %" PRIu64 " VMAs",
		      args[ARG_LENGTH], alignment, args[ARG_LOW_LIMIT],
		      args[ARG_HIGH_LIMIT], args[ARG_SEARCHED_VMAS]);
}

const struct operation gap_search_operation = {
	.name = "gap_search",
	.function = "vm_unmapped_area",
	.trees = trees,
	.paths = paths,
	.total = &total,
	.stall_ns = STALL_NS,
	.stall_title = "The gap search",
	.unknown_means_missed = true,
	.sources = &gap_search_sources,
	.describe_arguments = describe_arguments,
};
