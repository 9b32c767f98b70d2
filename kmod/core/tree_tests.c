// SPDX-License-Identifier: GPL-2.0-only
/* Tests an engine's maple tree against an array that holds each index's entry. */

#include <linux/minmax.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "kmod/core/core.h"

#define MODEL_SIZE 4096
#define MODEL_STORES 50000

/* Each store has its own entry, so every range is a whole run of the model. */
static int compare(struct ms_job *job, struct ms_tree *tree, const u32 *model,
		   unsigned long index, unsigned long last)
{
	while (index <= last) {
		struct ms_range got, run = { index, index };
		unsigned long entry =
			job->engine->tree->load(tree, index, &got);

		while (run.first && model[run.first - 1] == model[index])
			run.first--;
		while (run.last < MODEL_SIZE - 1 &&
		       model[run.last + 1] == model[index])
			run.last++;
		if (entry != model[index] || got.first != run.first ||
		    min(got.last, MODEL_SIZE - 1UL) != run.last)
			return ms_fail(
				job,
				"index %lu has %lu at %lu-%lu, not %u at %lu-%lu",
				index, entry, got.first, got.last, model[index],
				run.first, run.last);
		index = run.last + 1;
	}
	return 0;
}

static int store_and_compare(struct ms_job *job, struct ms_tree *tree,
			     u32 *model, u32 number)
{
	unsigned long first = ms_random(&job->random, MODEL_SIZE);
	unsigned long length =
		ms_random(&job->random,
			  ms_random(&job->random, 256) ? 6 : MODEL_SIZE / 4);
	unsigned long last = min(first + length, MODEL_SIZE - 1UL);
	u32 entry = ms_random(&job->random, 3) ? number : 0;
	int path = job->engine->tree->store(tree, first, last, entry);

	if (path < 0)
		return path;
	memset32(model + first, entry, last - first + 1);
	if (number % 128)
		return compare(job, tree, model, first ? first - 1 : 0,
			       min(last + 1, MODEL_SIZE - 1UL));
	return ms_yield() ?: compare(job, tree, model, 0, MODEL_SIZE - 1);
}

/* The engine has @others nodes besides @tree's. Any more have been leaked. */
static int check_nodes(struct ms_job *job, struct ms_tree *tree, long others)
{
	struct ms_footprint footprint;
	long taken;

	if (!job->engine->carried ||
	    !(job->engine->info.flags & MS_ENGINE_MEASURES_MEMORY))
		return 0;
	taken = job->engine->live_nodes() - others;
	ms_footprint_measure(&footprint, job, tree);
	if (footprint.shape.nodes != taken)
		return ms_fail(job, "the tree has %lu nodes, but has taken %ld",
			       footprint.shape.nodes, taken);
	return 0;
}

static int against_model(struct ms_job *job, unsigned int flags)
{
	long others = job->engine->carried ? job->engine->live_nodes() : 0;
	struct ms_tree *tree = job->engine->tree->create(flags);
	u32 *model = kvcalloc(MODEL_SIZE, sizeof(*model), GFP_KERNEL);
	int error = tree && model ? 0 : -ENOMEM;

	for (u32 number = 1; number <= MODEL_STORES && !error; number++)
		error = store_and_compare(job, tree, model, number);
	if (!error)
		error = check_nodes(job, tree, others);
	if (tree)
		job->engine->tree->destroy(tree);
	kvfree(model);
	return error;
}

static int model_test(struct ms_job *job)
{
	return against_model(job, 0) ?: against_model(job, MS_TREE_RCU);
}

const struct ms_job_type ms_tree_tests[] = {
	{ "test_maple_tree", ms_source_test_run },
	{ "tree_model", model_test },
	{},
};
