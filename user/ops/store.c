// SPDX-License-Identifier: GPL-2.0-only
/* A store to a maple tree: mas_wr_store_entry(), and the path that it takes. */
#include <inttypes.h>

#include "base/phrase.h"
#include "bpf/shared.h"
#include "ops/rows.h"
#include "trace/arch/arch.h"
#include "trace/source/source.h"

static const struct op_total store_total = {
	.name = "store",
	.title = "all stores",
	.adjective = "store",
	.events = "stores",
	.events_in_full = "stores",
	.if_unobservable = "some stores unobservable",
	.if_untimed =
		"The breakpoint and module sources time every path; see 'maplescope doctor'.",
};

/* The trees and the paths have the numbers that the BPF programs give them. */
static const struct op_tree trees[] = {
	[VMA_TREE] = { "vma", "Stores to address spaces (vma)",
		       .is_address_space = true },
	[OTHER_TREE] = { "other", "Stores to other trees",
			 .title_in_engine = "Stores" },
	{},
};

static const struct op_path paths[] = {
	[PATH_EXACT_FIT] = { "exact_fit", "fit", .has_no_tracepoint = true },
	[PATH_APPEND] = { "append", "app", .function = "mas_wr_append",
			  .is_featured = true },
	[PATH_SLOT_STORE] = { "slot_store", "slot",
			      .function = "mas_wr_slot_store" },
	[PATH_NODE_STORE] = { "node_store", "node",
			      .function = "mas_wr_node_store" },
	[PATH_SPLIT] = { "split", "split", .function = "mas_wr_split",
			 .is_featured = true },
	[PATH_REBALANCE] = { "rebalance", "rebal",
			     .function = "mas_wr_rebalance" },
	[PATH_SPANNING] = { "spanning", "span",
			    .function = "mas_wr_spanning_store" },
	[PATH_STORE_ROOT] = { "store_root", "root",
			      .function = "mas_store_root",
			      .has_no_tracepoint = true },
	[PATH_NEW_ROOT] = { "new_root", "new", .function = "mas_new_root",
			    .has_no_tracepoint = true },
	[PATH_UNKNOWN] = { UNKNOWN_PATH, "?", .has_no_tracepoint = true },
	{},
};

static const struct op_sources sources = {
	.title = "maple tree stores",
	.in_kernel =
		SOURCES(&module_source, &breakpoint_source, &tracepoint_source),
	.in_carried_engine = SOURCES(&engine_hook_source, &engine_fentry_source,
				     &engine_kprobe_source),
	.with_fraction = SOURCES(&windows_source),
};

static const char *describe_arguments(struct session *session,
				      const uint64_t *args)
{
	uint64_t first = args[ARG_FIRST], last = args[ARG_LAST];
	unsigned int height = MT_HEIGHT(args[ARG_FLAGS]);

	/* Some trees are indexed by kernel address, which no recording may hold. */
	if (first >= arch.first_kernel_address ||
	    (last >= arch.first_kernel_address && last != UINT64_MAX))
		return phrase("a range of kernel addresses, height %u", height);
	return phrase("range %#" PRIx64 "-%#" PRIx64 ", height %u", first, last,
		      height);
}

const struct operation store_operation = {
	.name = "store",
	.function = "mas_wr_store_entry",
	.trees = trees,
	.paths = paths,
	.total = &store_total,
	.slowest_are_noise = true,
	.paths_stand_alone = true,
	.trees_share_a_probe = true,
	.sources = &sources,
	.describe_arguments = describe_arguments,
};
