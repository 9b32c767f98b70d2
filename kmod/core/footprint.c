// SPDX-License-Identifier: GPL-2.0-only
/* The figures of a workload's memory. An engine that predates them gives none. */

#include <linux/container_of.h>
#include <linux/math.h>

#include "kmod/core/core.h"

static const struct ms_memory_ops *memory_of(const struct ms_engine *engine)
{
	if (!(engine->info.flags & MS_ENGINE_MEASURES_MEMORY))
		return NULL;
	return &container_of(engine, struct ms_measuring_engine, engine)->memory;
}

static bool counts_allocations(const struct ms_job *job)
{
	const struct ms_memory_ops *memory = memory_of(job->engine);

	return memory && memory->nodes_allocated;
}

unsigned long ms_nodes_so_far(const struct ms_job *job)
{
	return counts_allocations(job) ?
		       memory_of(job->engine)->nodes_allocated() :
		       0;
}

void ms_footprint_start(struct ms_footprint *footprint,
			const struct ms_job *job)
{
	*footprint = (struct ms_footprint){ .solitude = ms_solitude() };
	footprint->not_ours = ms_nodes_so_far(job);
}

void ms_footprint_measure(struct ms_footprint *footprint,
			  const struct ms_job *job, struct ms_tree *tree)
{
	const struct ms_memory_ops *memory = memory_of(job->engine);

	if (memory)
		memory->measure(tree, &footprint->shape);
}

void ms_footprint_figures(const struct ms_footprint *footprint,
			  struct ms_job *job)
{
	const struct ms_memory_ops *memory = memory_of(job->engine);
	unsigned long allocated = ms_nodes_so_far(job) - footprint->not_ours;
	const struct ms_shape *shape = &footprint->shape;

	if (!memory)
		return;
	/* The engine's count has the nodes of any other job in it too. */
	if (counts_allocations(job) && footprint->solitude &&
	    footprint->solitude == ms_solitude())
		ms_figure(job, MS_NODES_ALLOCATED, allocated);
	ms_figure(job, MS_LIVE_NODES, shape->nodes);
	ms_figure(job, MS_LIVE_BYTES, shape->nodes * memory->node_size);
	ms_figure(job, MS_LEAF_SLOTS, shape->leaf_slots);
	ms_figure(job, MS_LEAF_SLOTS_USED, shape->leaf_slots_used);
	if (shape->leaf_slots)
		ms_figure(job, "leaf_fill_percent",
			  DIV_ROUND_CLOSEST(100 * shape->leaf_slots_used,
					    shape->leaf_slots));
}
