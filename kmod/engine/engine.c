// SPDX-License-Identifier: GPL-2.0-only
/* Assembles the engine and registers it. */

#include "kmod/engine/hooks.h"
#include "kmod/iova/rows.h"

#define ALLOCATOR_ROW(number, row) [number] = &(row),
/* clang-format off */
static const struct ms_iova_allocator *allocators[] = {
	MS_ALLOCATORS(ALLOCATOR_ROW)
};
/* clang-format on */

static_assert(ARRAY_SIZE(allocators) == MS_NR_ALLOCATORS,
	      "each enum ms_allocator needs a row in kmod/iova/rows.h");
static_assert(MS_ENGINE_ALLOCATOR(MS_MAPLE) == MS_ENGINE_MAPLE_IOVA);

static struct ms_measuring_engine this = {
	.engine.info.name = MS_ENGINE_NAME,
	.engine.info.layout = {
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
	.engine.owner = THIS_MODULE,
	.engine.tree = &ms_tree_ops,
	.engine.allocators = allocators,
	.engine.tests = ms_rcu_tests,
	.memory.measure = ms_tree_measure,
	.memory.node_size = sizeof(struct maple_node),
#ifdef MS_CARRIED
	.engine.info.flags = MS_ENGINE_FLAGS,
	.engine.info.source = MS_ENGINE_SOURCE,
	.engine.carried = true,
	.engine.source_test = ms_source_test,
	.engine.live_nodes = ms_live_nodes,
	.engine.hook_nothing = ms_hook_nothing,
	.memory.nodes_allocated = ms_nodes_allocated,
#else
	.engine.info.source = "the running kernel",
#endif
};

/* Undoes the init of the first @count allocators. */
static void exit_allocators(unsigned int count)
{
	while (count--)
		if (allocators[count] && allocators[count]->exit)
			allocators[count]->exit();
}

/*
 * Where the kernel's iova.c is one of our allocators, that row has the kernel's calls in
 * place of the module's copy, so that tests and workloads reach what devices use.
 */
static void put_kernels_calls_in_row(enum ms_allocator number)
{
	const struct ms_iova_allocator *copy = allocators[number];
	static struct ms_iova_allocator row;

	row = ms_rbtree_allocator;
	row.name = copy->name;
	row.uses_maple_nodes = copy->uses_maple_nodes;
	row.inexact = copy->inexact;
	row.takes_highest_fit = copy->takes_highest_fit;
	row.tests = copy->tests;
	allocators[number] = &row;
	allocators[MS_RBTREE] = NULL;
	this.engine.info.flags |= MS_ENGINE_LACKS_RBTREE;
}

int ms_this_engine_init(void)
{
	int error;

	if (ms_allocator_behind_iova_h != MS_RBTREE)
		put_kernels_calls_in_row(ms_allocator_behind_iova_h);
	for (unsigned int i = 0; i < MS_NR_ALLOCATORS; i++) {
		if (!allocators[i])
			continue;
		error = allocators[i]->init ? allocators[i]->init() : 0;
		if (error) {
			exit_allocators(i);
			return error;
		}
		this.engine.info.flags |= MS_ENGINE_ALLOCATOR(i);
	}
	this.engine.info.flags |= MS_ENGINE_MEASURES_MEMORY |
				  MS_ENGINE_PLAYS_CAPTURES;
	/* The values of enum store_type differ between versions, so try them all. */
	for (unsigned int type = 0; type <= U8_MAX; type++)
		this.engine.info.layout.store_types[ms_path_of(type)] = type;
	error = ms_engine_register(&this.engine);
	if (error)
		exit_allocators(MS_NR_ALLOCATORS);
	return error;
}

void ms_this_engine_exit(void)
{
	ms_engine_unregister(&this.engine);
	exit_allocators(MS_NR_ALLOCATORS);
}
