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
#include <linux/timekeeping.h>

#include "kmod/core/core.h"

/* Entry n covers AT(n) to AT(n) + WIDTH, with a gap on either side. */
#define AT(n) (1000UL * ((n) + 1))
#define WIDTH 499

/* Enough for a root leaf that is neither too empty nor full. */
#define FEW 5
#define MAX_TRIES 64
#define KEPT_TIMES 4096
#define PAINT 0x6d61706c6573636fUL
#define PAINTED_WORDS 512

struct store {
	unsigned long first, last, entry;
};

static const struct store to_few[MS_NR_STORES] = {
	[MS_STORE_EXACT_FIT] = { AT(1), AT(1) + WIDTH, 1 },
	[MS_STORE_APPEND_START] = { AT(FEW - 1) + WIDTH + 1, AT(FEW), 1 },
	[MS_STORE_APPEND_MIDDLE] = { AT(FEW), AT(FEW) + WIDTH, 1 },
	[MS_STORE_APPEND_END] = { AT(FEW), ULONG_MAX, 1 },
	[MS_STORE_ONE_PIVOT] = { AT(1), AT(1) + WIDTH + 1, 1 },
	[MS_STORE_TWO_PIVOTS] = { AT(1) - 1, AT(1) + WIDTH + 1, 1 },
	[MS_STORE_NODE] = { AT(2) - 20, AT(2) - 10, 1 },
	[MS_STORE_ROOT] = { AT(0), AT(0) + WIDTH, 1 },
	[MS_STORE_NEW_ROOT] = { 0, ULONG_MAX, 1 },
};

struct drive {
	const struct ms_tree_ops *ops;
	struct ms_tree *tree;
	struct store store;
	u64 paths[NR_STORE_PATHS];
	u64 ns; /* of the last store */
};

static int apply(struct drive *drive, struct ms_tree *tree)
{
	u64 start = ms_now();
	int path = drive->ops->store(tree, drive->store.first,
				     drive->store.last, drive->store.entry);

	drive->ns = ms_now() - start;
	if (path >= 0)
		drive->paths[path]++;
	return path;
}

/* How far below this function's frame the store writes. */
static noinline __no_sanitize_address int
apply_on_paint(struct drive *drive, struct ms_tree *tree, u64 *stack_bytes)
{
	unsigned long *top = (unsigned long *)current_stack_pointer, *word;
	unsigned long *bottom =
		max(top - PAINTED_WORDS, end_of_stack(current) + 8);
	int path;

	for (word = bottom; word < top; word++)
		WRITE_ONCE(*word, PAINT);
	path = drive->ops->store(tree, drive->store.first, drive->store.last,
				 drive->store.entry);
	for (word = bottom; word < top && READ_ONCE(*word) == PAINT; word++)
		;
	*stack_bytes = min_t(u64, *stack_bytes, (top - word) * sizeof(*word));
	if (path >= 0)
		drive->paths[path]++;
	return path;
}

static int apply_to_clone(struct drive *drive, u64 *stack_bytes)
{
	struct ms_tree *clone = drive->ops->clone(drive->tree);
	int path;

	if (!clone)
		return -ENOMEM;
	path = stack_bytes ? apply_on_paint(drive, clone, stack_bytes) :
			     apply(drive, clone);
	drive->ops->destroy(clone);
	return ms_breathe() ?: path;
}

static int fill(struct drive *drive, unsigned long entries)
{
	int error = 0;

	for (unsigned long n = 0; n < entries && error >= 0; n++) {
		drive->store = (struct store){ AT(n), AT(n) + WIDTH, n + 2 };
		error = ms_breathe() ?: apply(drive, drive->tree);
	}
	return min(error, 0);
}

/* Leaves' sizes differ between versions: keep storing until the next store would do. */
static int approach(struct ms_job *job, struct drive *drive,
		    enum ms_store wanted)
{
	unsigned long middle = job->args[MS_ARG_ENTRIES] / 2;
	int goal = wanted == MS_STORE_SPLIT	? PATH_SPLIT :
		   wanted == MS_STORE_REBALANCE ? PATH_REBALANCE :
						  PATH_SPANNING;

	for (unsigned long try = 0; try < MAX_TRIES; try++) {
		int path;

		if (goal == PATH_SPLIT)
			drive->store =
				(struct store){ AT(middle) - 2 * (try + 1),
						AT(middle) - 2 * (try + 1), 1 };
		else if (goal == PATH_REBALANCE)
			drive->store = (struct store){ AT(middle + try),
						       AT(middle + try) + WIDTH,
						       0 };
		else
			drive->store = (struct store){
				AT(middle), AT(middle + try + 1) + WIDTH, 1
			};
		path = apply_to_clone(drive, NULL);
		if (path >= 0 && path != goal && goal != PATH_SPANNING)
			path = min(apply(drive, drive->tree), 0);
		if (path < 0 || path == goal)
			return min(path, 0);
	}
	return ms_fail(job,
		       "no store to a tree of %llu entries takes that path",
		       job->args[MS_ARG_ENTRIES]);
}

static int prepare(struct ms_job *job, struct drive *drive)
{
	enum ms_store wanted = job->args[MS_ARG_STORE];
	int error;

	if (!to_few[wanted].entry)
		return fill(drive, job->args[MS_ARG_ENTRIES]) ?:
			       approach(job, drive, wanted);
	error = fill(drive, wanted == MS_STORE_ROOT ? 0 : FEW);
	drive->store = to_few[wanted];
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

static int repeat(struct ms_job *job, struct drive *drive)
{
	u64 *times __free(kvfree) =
		kvcalloc(KEPT_TIMES, sizeof(*times), GFP_KERNEL);
	u64 ops = job->args[MS_ARG_OPS], stack_bytes = U64_MAX;
	int path = times ? 0 : -ENOMEM;

	for (u64 op = 0; op < ops && path >= 0; op++) {
		path = apply_to_clone(drive, NULL);
		times[op % KEPT_TIMES] = drive->ns;
	}
	/* The least of a few, as an interrupt or a new slab needs more. */
	for (int i = 0; i < 8 && path >= 0; i++)
		path = apply_to_clone(drive, &stack_bytes);
	if (path < 0)
		return path;
	job->result->ops = ops;
	job->result->ns = ops * net_median(times, min_t(u64, ops, KEPT_TIMES));
	ms_figure(job, "height", drive->ops->height(drive->tree));
	ms_figure(job, "stack_bytes", stack_bytes);
	ms_path_figures(job, drive->paths);
	return 0;
}

int ms_store_workload(struct ms_job *job)
{
	struct drive drive = { .ops = job->engine->tree };
	int error;

	if (!ms_arg_within(job, MS_ARG_STORE, "path", 0, MS_NR_STORES - 1) ||
	    !ms_arg_within(job, MS_ARG_ENTRIES, "entries", 1, MS_MAX_COPIED))
		return -EINVAL;
	drive.tree = drive.ops->create(job->args[MS_ARG_RCU] ? MS_TREE_RCU : 0);
	if (!drive.tree)
		return -ENOMEM;
	error = prepare(job, &drive) ?: repeat(job, &drive);
	drive.ops->destroy(drive.tree);
	return error;
}
