// SPDX-License-Identifier: GPL-2.0-only
/* A store to a maple tree: mas_wr_store_entry(), and the path that it takes. */
#include "ops/rows.h"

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

static const struct op_tree trees[] = {
	{ "vma", "Stores to address spaces (vma)", .is_address_space = true },
	{ "other", "Stores to other trees", .title_in_engine = "Stores" },
	{},
};

static const struct op_path paths[] = {
	{ "exact_fit", "fit", .has_no_tracepoint = true },
	{ "append", "app", .function = "mas_wr_append" },
	{ "slot_store", "slot", .function = "mas_wr_slot_store" },
	{ "node_store", "node", .function = "mas_wr_node_store" },
	{ "split", "split", .function = "mas_wr_split" },
	{ "rebalance", "rebal", .function = "mas_wr_rebalance" },
	{ "spanning", "span", .function = "mas_wr_spanning_store" },
	{ "store_root", "root", .function = "mas_store_root",
	  .has_no_tracepoint = true },
	{ "new_root", "new", .function = "mas_new_root",
	  .has_no_tracepoint = true },
	{ UNKNOWN_PATH, "?", .has_no_tracepoint = true },
	{},
};

const struct operation store_operation = {
	.name = "store",
	.function = "mas_wr_store_entry",
	.trees = trees,
	.paths = paths,
	.total = &store_total,
	.slowest_are_noise = true,
	.paths_stand_alone = true,
	.trees_share_a_probe = true,
};
