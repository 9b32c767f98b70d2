// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "trace/probe/stores.h"

#define EXERCISE_ROUNDS 200
#define TIMED_BATCHES 24
#define PACE_BATCHES 101
#define ROUNDS_IN_BATCH 4
#define UNIT_CALLS_IN_BATCH 16
/* Two to the address space, and one to munmap's side tree. */
#define STORES_IN_ROUND 3

const char *store_function(const struct operation *store, enum path_kind path,
			   bool big_node)
{
	if (big_node && (path == PATH_SPLIT || path == PATH_REBALANCE))
		return "mas_wr_bnode";
	return store->paths[path].function ?: store->function;
}

static struct series *series_of(const struct probe_plan *plan,
				const struct session *session,
				struct recording *rec, enum store_tree tree,
				enum path_kind path)
{
	const struct operation *op = plan->op;

	return engine_series(rec, plan->engine, op, op->trees[tree].name,
			     op->paths[path].name,
			     store_function(op, path,
					    session->kernel.big_node));
}

struct series *stores_series(const struct probe *probe, struct recording *rec,
			     enum store_tree tree, enum path_kind path)
{
	return series_of(probe->plan, probe->session, rec, tree, path);
}

int stores_find_function(struct session *session, uint64_t *address,
			 struct error *err)
{
	const struct symbol_list *tree = session_maple_symbols(session, err);

	return tree ? maple_function(tree, STORE_FUNCTION, address, err) : -1;
}

void stores_list_series(const struct probe_plan *plan,
			const struct session *session, struct recording *rec)
{
	for_each_store_series(tree, path)
		series_of(plan, session, rec, tree, path);
}

void stores_read(struct probe *probe, struct recording *rec)
{
	for_each_store_series(tree, path)
		probe_fill(probe, STORE_TALLY(tree, path),
			   stores_series(probe, rec, tree, path));
}

void stores_conclude(struct probe *probe, struct recording *rec)
{
	enum target_kind target = probe->session->config.target;

	recording_for_each_series(rec, series)
		if (probe_owns(probe, series) && series->count)
			return;
	if (target == TARGET_COMM || target == TARGET_CGROUP)
		recording_add_note(
			rec,
			"No task of the target made a store; check its name.");
}

static void map_and_unmap(int rounds)
{
	for (int i = 0; i < rounds; i++) {
		void *area = mmap(NULL, 1, PROT_NONE,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (area != MAP_FAILED)
			munmap(area, 1);
	}
}

/* The fastest batch, which no interrupt has lengthened. */
uint64_t stores_time_one(void)
{
	uint64_t best = UINT64_MAX;

	for (int batch = 0; batch < TIMED_BATCHES; batch++) {
		uint64_t start = now_ns(), ns;

		map_and_unmap(ROUNDS_IN_BATCH);
		ns = now_ns() - start;
		best = MIN(best, ns);
	}
	return best / ROUNDS_IN_BATCH / STORES_IN_ROUND;
}

static uint64_t time_unit_calls(void)
{
	/* It takes the lock and finds the VMA, as mmap() does. */
	char *page = (char *)((uintptr_t)&page & -(uintptr_t)getpagesize());
	uint64_t start = now_ns();

	for (int i = 0; i < UNIT_CALLS_IN_BATCH; i++)
		madvise(page, 1, MADV_NORMAL);
	return now_ns() - start;
}

static int quickest_first(const void *a, const void *b)
{
	return COMPARE(((const struct store_pace *)a)->units,
		       ((const struct store_pace *)b)->units);
}

struct store_pace stores_pace(void)
{
	struct store_pace batches[PACE_BATCHES];

	for_each_in(batch, batches, PACE_BATCHES) {
		uint64_t start;

		batch->unit_ns =
			(double)MAX(time_unit_calls(), 1) / UNIT_CALLS_IN_BATCH;
		start = now_ns();
		map_and_unmap(ROUNDS_IN_BATCH);
		batch->units = (double)(now_ns() - start) / ROUNDS_IN_BATCH /
			       STORES_IN_ROUND / batch->unit_ns;
	}
	/*
	 * On 6.12 about half the batches take a new page for the nodes' slab, which costs
	 * more than a probe. The median would be now one of those and now not.
	 */
	qsort(batches, PACE_BATCHES, sizeof(*batches), quickest_first);
	return batches[PACE_BATCHES / 4];
}

uint64_t stores_time_added(struct session *session, struct store_pace bare)
{
	struct store_pace probed;

	session_rehearse(session, true);
	probed = stores_pace();
	session_rehearse(session, false);
	return (uint64_t)(MAX(probed.units - bare.units, 0) * probed.unit_ns);
}

/* A failure here only leaves the probe uncalibrated, which the report shows. */
void stores_exercise(void)
{
	pid_t child;

	map_and_unmap(EXERCISE_ROUNDS);
	child = fork();
	if (!child)
		_exit(0);
	if (child > 0)
		waitpid(child, NULL, 0);
}

void stores_exercise_directory(void)
{
	char path[] = "/dev/shm/.maplescope-XXXXXX";
	int fd = mkstemp(path);

	if (fd < 0)
		return;
	unlink(path);
	close(fd);
}
