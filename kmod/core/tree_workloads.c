// SPDX-License-Identifier: GPL-2.0-only
/* Patterns of stores. Each reports how many took each path, set-up included. */

#include "kmod/core/core.h"
#include "kmod/hook_keys.h"

struct pattern {
	struct ms_job *job;
	const struct ms_tree_ops *ops;
	struct ms_tree *tree;
	unsigned int flags;
	unsigned long entries;
	u64 paths[NR_STORE_PATHS];
	struct ms_footprint footprint;
	bool is_measured;
	u64 measuring_ns;
};

void ms_path_figures(struct ms_job *job, const u64 paths[NR_STORE_PATHS])
{
	static const char *const names[NR_STORE_PATHS] = { PATH_NAMES };

	for (int path = 0; path < NR_STORE_PATHS; path++)
		if (paths[path])
			ms_figure(job, names[path], paths[path]);
}

static int store(struct pattern *run, unsigned long first, unsigned long last,
		 unsigned long entry)
{
	int path = run->ops->store(run->tree, first, last, entry);

	if (path < 0)
		return path;
	run->paths[path]++;
	return 0;
}

static void measure(struct pattern *run, struct ms_tree *tree)
{
	u64 start = ms_now();

	ms_footprint_measure(&run->footprint, run->job, tree);
	run->is_measured = true;
	run->measuring_ns = ms_now() - start;
}

static void add_figures(struct pattern *run)
{
	ms_path_figures(run->job, run->paths);
	if (!run->is_measured)
		measure(run, run->tree);
	ms_footprint_figures(&run->footprint, run->job);
	if (run->job->engine->info.flags & MS_ENGINE_MEASURES_MEMORY)
		ms_figure(run->job, MS_HEIGHT, run->footprint.shape.height);
}

/* Entry n of the tree that each pattern starts from covers 10n to 10n + 5. */
static int repeat_with_flags(struct ms_job *job, unsigned int flags)
{
	int (*operation)(struct pattern * run) = job->type->body;
	struct pattern run = {
		.job = job,
		.ops = job->engine->tree,
		.flags = flags | (job->args[MS_ARG_RCU] ? MS_TREE_RCU : 0),
		.entries = job->args[MS_ARG_ENTRIES],
	};
	int error = 0;
	u64 start;

	if (!ms_arg_within(job, MS_ARG_ENTRIES, "entries", 1, 1 << 20))
		return -EINVAL;
	ms_footprint_start(&run.footprint, job);
	run.tree = run.ops->create(run.flags);
	if (!run.tree)
		return -ENOMEM;
	for (unsigned long n = 0; n < run.entries && !error; n++)
		error = ms_yield() ?: store(&run, 10 * n, 10 * n + 5, n + 1);
	start = ms_now();
	for (; job->result->ops < job->args[MS_ARG_OPS] && !error;
	     job->result->ops++)
		error = ms_yield() ?: operation(&run);
	job->result->ns = ms_now() - start - run.measuring_ns;
	if (!error)
		add_figures(&run);
	run.ops->destroy(run.tree);
	return error;
}

static int repeat(struct ms_job *job)
{
	return repeat_with_flags(job, 0);
}

static int duplicate_once(struct pattern *run)
{
	struct ms_tree *copy = run->ops->create(run->flags);
	int error;

	if (!copy)
		return -ENOMEM;
	error = run->ops->copy(copy, run->tree, run->paths);
	if (run->job->result->ops + 1 == run->job->args[MS_ARG_OPS])
		measure(run, copy);
	run->ops->destroy(copy);
	return error;
}

/* brk extends the heap, then munmap splits the new page off and clears it. */
static int brk_once(struct pattern *run)
{
	unsigned long heap = run->entries / 2, page = 10 * heap + 6;
	int error = store(run, 10 * heap, page, heap + 1);

	if (!error)
		error = store(run, page, page, 1);
	return error ?: store(run, page, page, 0);
}

static int random_once(struct pattern *run)
{
	u64 *random = &run->job->random;
	unsigned long first = ms_random(random, 10 * run->entries);
	unsigned long length =
		ms_random(random, ms_random(random, 16) ? 10 : 200);

	return store(run, first, first + length,
		     ms_random(random, 3) ? first + 1 : 0);
}

static int exact_fit_once(struct pattern *run)
{
	return store(run, 0, 5, 1);
}

static int duplicate(struct ms_job *job)
{
	if (!ms_arg_within(job, MS_ARG_ENTRIES, "entries", 1, MS_MAX_COPIED))
		return -EINVAL;
	return repeat(job);
}

/*
 * A recorder times this with and without probes, to learn what they add to an
 * IOVA call. It takes microseconds, and must not wait for the job to be traced.
 */
static int probe_cost(struct ms_job *job)
{
	return repeat_with_flags(job, MS_TREE_EXTERNAL);
}

/* A recorder calibrates the engine's hooks on this. */
static int hook_cost(struct ms_job *job)
{
	u64 start = ms_now();

	if (!job->engine->carried)
		return -ENOENT;
	if (!ms_arg_within(job, MS_ARG_OPS, "ops", 1, 1000))
		return -EINVAL;
	for (; job->result->ops < job->args[MS_ARG_OPS]; job->result->ops++)
		job->engine->hook_nothing();
	job->result->ns = ms_now() - start;
	return 0;
}

const struct ms_job_type ms_tree_workloads[] = {
	{ "tree-store", ms_store_workload },
	{ "tree-dup", duplicate, duplicate_once },
	{ "tree-brk", repeat, brk_once },
	{ "tree-random", repeat, random_once },
	{ "probe-cost", probe_cost, exact_fit_once, .never_waits = true },
	{ MS_HOOK_JOB, hook_cost, .never_waits = true },
	{},
};
