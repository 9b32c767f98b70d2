// SPDX-License-Identifier: GPL-2.0-only
/* Assembles the engine and registers it. */

#include "kmod/engine/maple_iova.h"

static const struct ms_task tests[] = {
	{ "rcu_append", ms_rcu_append_test },
	{ "rcu_two_pivots", ms_rcu_two_pivot_test },
	{ "contract_marker", ms_contract_marker_test },
	{ "contract_failed_store", ms_contract_failure_test },
	{ "contract_gap_search", ms_contract_search_test },
	{ "contract_live_state", ms_contract_state_test },
	{ "contract_atomic", ms_contract_atomic_test },
	{},
};

static struct ms_engine engine = {
	.info.name = MS_ENGINE_NAME,
	.info.layout = {
		.wr_mas = offsetof(struct ma_wr_state, mas),
		.wr_r_min = offsetof(struct ma_wr_state, r_min),
		.wr_r_max = offsetof(struct ma_wr_state, r_max),
		.wr_offset_end = offsetof(struct ma_wr_state, offset_end),
		.mas_tree = offsetof(struct ma_state, tree),
		.mas_index = offsetof(struct ma_state, index),
		.mas_last = offsetof(struct ma_state, last),
		.mas_offset = offsetof(struct ma_state, offset),
		.mas_store_type = offsetof(struct ma_state, store_type),
		.tree_flags = offsetof(struct maple_tree, ma_flags),
	},
	.owner = THIS_MODULE,
	.tree = &ms_tree_ops,
	.allocators = { [MS_RBTREE] = &ms_rbtree_ops, [MS_MAPLE] = &ms_maple_ops },
	.tests = tests,
#ifdef MS_CARRIED
	.info.flags = MS_ENGINE_MAPLE_IOVA | MS_ENGINE_FLAGS,
	.info.source = MS_ENGINE_SOURCE,
	.source_test = ms_source_test,
	.live_nodes = ms_live_nodes,
#else
	.info.flags = MS_ENGINE_MAPLE_IOVA,
	.info.source = "the running kernel",
#endif
};

int ms_glue_init(void)
{
	int error;

	for (unsigned int type = 0; type <= U8_MAX; type++)
		engine.info.layout.store_types[ms_path_of(type)] = type;
	error = iova_cache_get();
	if (error)
		return error;
	error = maple_iova_init() ?: ms_engine_register(&engine);
	if (error) {
		maple_iova_exit();
		iova_cache_put();
	}
	return error;
}

void ms_glue_exit(void)
{
	ms_engine_unregister(&engine);
	maple_iova_exit();
	iova_cache_put();
}
