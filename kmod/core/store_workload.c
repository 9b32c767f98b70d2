// SPDX-License-Identifier: GPL-2.0-only
/*
 * Drives one store path. Each operation clones a prepared tree, which takes no
 * store, and makes one timed store to the clone.
 */

#include <linux/cleanup.h>
#include <linux/minmax.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "kmod/core/core.h"

/* Entry n covers START(n) to START(n) + WIDTH, with a gap on either side. */
#define START(n) (1000UL * ((n) + 1))
#define WIDTH 499

/* The entries of a small tree: a root leaf that is neither too empty nor full. */
#define SMALL 5
#define MAX_TRIES 64
#define KEPT_TIMES 4096
#define STACK_POISON 0x6d61706c6573636fUL
#define POISONED_WORDS 512

struct store {
	unsigned long first, last, entry;
};

/* Stores that take their path in a small tree. */
static const struct store small_tree_stores[MS_NR_STORES] = {
	[MS_STORE_EXACT_FIT] = { START(1), START(1) + WIDTH, 1 },
	[MS_STORE_APPEND_START] = { START(SMALL - 1) + WIDTH + 1, START(SMALL),
				    1 },
	[MS_STORE_APPEND_MIDDLE] = { START(SMALL), START(SMALL) + WIDTH, 1 },
	[MS_STORE_APPEND_END] = { START(SMALL), ULONG_MAX, 1 },
	[MS_STORE_ONE_PIVOT] = { START(1), START(1) + WIDTH + 1, 1 },
	[MS_STORE_TWO_PIVOTS] = { START(1) - 1, START(1) + WIDTH + 1, 1 },
	[MS_STORE_NODE] = { START(2) - 20, START(2) - 10, 1 },
	[MS_STORE_ROOT] = { START(0), START(0) + WIDTH, 1 },
	[MS_STORE_NEW_ROOT] = { 0, ULONG_MAX, 1 },
};

/* The others need a tree of several leaves, and find_store() to reach their path. */
static const enum path_kind goals[MS_NR_STORES] = {
	[MS_STORE_SPLIT] = PATH_SPLIT,
	[MS_STORE_REBALANCE] = PATH_REBALANCE,
	[MS_STORE_SPANNING] = PATH_SPANNING,
};

struct store_run {
	const struct ms_job *job;
	const struct ms_tree_ops *ops;
	struct ms_tree *tree;
	struct store store;
	u64 paths[NR_STORE_PATHS];
	struct ms_footprint footprint;
	u64 ns; /* of the last store */
};

static int apply(struct store_run *run, struct ms_tree *tree)
{
	u64 start = ms_now();
	int path = run->ops->store(tree, run->store.first, run->store.last,
				   run->store.entry);

	run->ns = ms_now() - start;
	if (path >= 0)
		run->paths[path]++;
	return path;
}

/* Fills the unused stack with a pattern, and sees how much of it the store overwrites. */
static noinline __no_sanitize_address int
apply_measuring_stack(struct store_run *run, struct ms_tree *tree,
		      u64 *stack_bytes)
{
	unsigned long *top = (unsigned long *)current_stack_pointer, *word;
	unsigned long *bottom =
		max(top - POISONED_WORDS, end_of_stack(current) + 8);
	int path;

	for (word = bottom; word < top; word++)
		WRITE_ONCE(*word, STACK_POISON);
	path = run->ops->store(tree, run->store.first, run->store.last,
			       run->store.entry);
	for (word = bottom; word < top && READ_ONCE(*word) == STACK_POISON;
	     word++)
		;
	*stack_bytes = min_t(u64, *stack_bytes, (top - word) * sizeof(*word));
	if (path >= 0)
		run->paths[path]++;
	return path;
}

/* A clone's nodes are no store's doing, and would dwarf those that are. */
static struct ms_tree *clone_uncounted(struct store_run *run)
{
	unsigned long before = ms_nodes_so_far(run->job);
	struct ms_tree *clone = run->ops->clone(run->tree);

	run->footprint.not_ours += ms_nodes_so_far(run->job) - before;
	return clone;
}

static int apply_to_clone(struct store_run *run, u64 *stack_bytes)
{
	struct ms_tree *clone = clone_uncounted(run);
	int path;

	if (!clone)
		return -ENOMEM;
	path = stack_bytes ? apply_measuring_stack(run, clone, stack_bytes) :
			     apply(run, clone);
	run->ops->destroy(clone);
	return ms_yield() ?: path;
}

static int fill(struct store_run *run, unsigned long entries)
{
	int error = 0;

	for (unsigned long n = 0; n < entries && error >= 0; n++) {
		run->store =
			(struct store){ START(n), START(n) + WIDTH, n + 2 };
		error = ms_yield() ?: apply(run, run->tree);
	}
	return min(error, 0);
}

/* The store to try at attempt number @try, near entry @middle. */
static struct store candidate(enum path_kind goal, unsigned long middle,
			      unsigned long try)
{
	unsigned long in_gap = START(middle) - 2 * (try + 1);

	switch (goal) {
	case PATH_SPLIT: /* adds an entry to the leaf */
		return (struct store){ in_gap, in_gap, 1 };
	case PATH_REBALANCE: /* erases one */
		return (struct store){ START(middle + try),
				       START(middle + try) + WIDTH, 0 };
	default: /* covers one more */
		return (struct store){ START(middle),
				       START(middle + try + 1) + WIDTH, 1 };
	}
}

/* Leaves' sizes differ between versions, so try stores until one takes the path. */
static int find_store(struct ms_job *job, struct store_run *run,
		      enum path_kind goal)
{
	for (unsigned long try = 0; try < MAX_TRIES; try++) {
		int path;

		run->store =
			candidate(goal, job->args[MS_ARG_ENTRIES] / 2, try);
		path = apply_to_clone(run, NULL);
		if (path == goal)
			return 0;
		/* Keep the store, so that the leaf is nearer to being full, or too empty. */
		if (path >= 0 && goal != PATH_SPANNING)
			path = apply(run, run->tree);
		if (path < 0)
			return path;
	}
	return ms_fail(job,
		       "no store to a tree of %llu entries takes that path",
		       job->args[MS_ARG_ENTRIES]);
}

static int prepare(struct ms_job *job, struct store_run *run)
{
	enum ms_store wanted = job->args[MS_ARG_STORE];
	int error;

	if (!small_tree_stores[wanted].entry)
		return fill(run, job->args[MS_ARG_ENTRIES]) ?:
			       find_store(job, run, goals[wanted]);
	error = fill(run, wanted == MS_STORE_ROOT ? 0 : SMALL);
	run->store = small_tree_stores[wanted];
	return error;
}

static int ascending(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) -
	       (*(const u64 *)a < *(const u64 *)b);
}

/* A mean would take in the RCU callbacks that free the earlier clones. */
static u64 net_median(u64 *times, size_t count)
{
	u64 clock_cost = ms_clock_cost();

	sort(times, count, sizeof(*times), ascending, NULL);
	return times[count / 2] - min(times[count / 2], clock_cost);
}

static int repeat(struct ms_job *job, struct store_run *run)
{
	u64 *times __free(kvfree) =
		kvcalloc(KEPT_TIMES, sizeof(*times), GFP_KERNEL);
	u64 ops = job->args[MS_ARG_OPS], stack_bytes = U64_MAX;
	int path = times ? 0 : -ENOMEM;

	for (u64 op = 0; op < ops && path >= 0; op++) {
		path = apply_to_clone(run, NULL);
		times[op % KEPT_TIMES] = run->ns;
	}
	/* The least of a few, as an interrupt or a new slab needs more. */
	for (int i = 0; i < 8 && path >= 0; i++)
		path = apply_to_clone(run, &stack_bytes);
	if (path < 0)
		return path;
	job->result->ops = ops;
	job->result->ns = ops * net_median(times, min_t(u64, ops, KEPT_TIMES));
	ms_figure(job, MS_HEIGHT, run->ops->height(run->tree));
	ms_figure(job, "stack_bytes", stack_bytes);
	ms_path_figures(job, run->paths);
	ms_footprint_measure(&run->footprint, job, run->tree);
	ms_footprint_figures(&run->footprint, job);
	return 0;
}

int ms_store_workload(struct ms_job *job)
{
	struct store_run run = { .job = job, .ops = job->engine->tree };
	int error;

	if (!ms_arg_within(job, MS_ARG_STORE, "path", 0, MS_NR_STORES - 1) ||
	    !ms_arg_within(job, MS_ARG_ENTRIES, "entries", 1, MS_MAX_COPIED))
		return -EINVAL;
	ms_footprint_start(&run.footprint, job);
	run.tree = run.ops->create(job->args[MS_ARG_RCU] ? MS_TREE_RCU : 0);
	if (!run.tree)
		return -ENOMEM;
	error = prepare(job, &run) ?: repeat(job, &run);
	run.ops->destroy(run.tree);
	return error;
}
