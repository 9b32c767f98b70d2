/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_CORE_CORE_H
#define KMOD_CORE_CORE_H

#include <linux/minmax.h>

#include "kmod/job.h"

/* The engine stays loaded until module_put() of its owner. */
const struct ms_engine *ms_engine_get(const char *name);
int ms_engine_describe(struct ms_engine_info *info);

int ms_run(struct ms_run *run);
/* For a job: 0 unless it is the only one, and else the same until another starts. */
u64 ms_solitude(void);
int ms_test_describe(struct ms_test_info *info);

extern const struct ms_job_type ms_tree_workloads[], ms_iova_workloads[];
extern const struct ms_job_type ms_replay_workloads[];
extern const struct ms_job_type ms_tree_tests[], ms_iova_tests[],
	ms_iova_sequence_tests[];

/* Stops at the first allocator of the job's engine that fails, and names it. */
int ms_test_each_allocator(
	struct ms_job *job,
	int (*test)(struct ms_job *job,
		    const struct ms_iova_allocator *allocator));

int ms_source_test_run(struct ms_job *job);
/* Waits for a source's test whose caller was killed. Returns 0 or -EINTR. */
int ms_source_test_wait(void);
void ms_source_test_exit(void);

/* A tree is copied under a spinlock, where the job cannot be killed. */
#define MS_MAX_COPIED 65536

int ms_store_workload(struct ms_job *job);
/* A figure for each path that was taken. */
void ms_path_figures(struct ms_job *job, const u64 paths[NR_STORE_PATHS]);

/* The memory of a tree workload. Nothing here makes a store, or fires a hook. */
struct ms_footprint {
	struct ms_shape shape;
	unsigned long not_ours; /* the part of ms_nodes_so_far() to leave out */
	u64 solitude;
};

/* Those that the job's engine has ever allocated; 0 if it does not count them. */
unsigned long ms_nodes_so_far(const struct ms_job *job);
void ms_footprint_start(struct ms_footprint *footprint,
			const struct ms_job *job);
void ms_footprint_measure(struct ms_footprint *footprint,
			  const struct ms_job *job, struct ms_tree *tree);
/* All but MS_HEIGHT. */
void ms_footprint_figures(const struct ms_footprint *footprint,
			  struct ms_job *job);

/* One of several kernel threads that run the same function. */
struct ms_worker {
	struct ms_job *job;
	void *shared;
	unsigned int index;
	u64 random;
	/* For workers.c alone. */
	struct ms_worker_group *group;
	struct task_struct *task;
};

/*
 * Starts them together, spread over the CPUs, and returns the first error. Each
 * calls ms_worker_yield() in its loop, and stops if that returns an error.
 */
int ms_run_workers(struct ms_job *job, unsigned int count,
		   int (*work)(struct ms_worker *worker), void *shared);
int ms_worker_yield(struct ms_worker *worker);

/* How long some calls, or holds of a lock, have taken. */
struct ms_times {
	u64 count, ns, longest_ns;
};

static inline void ms_times_add(struct ms_times *total, struct ms_times more)
{
	total->count += more.count;
	total->ns += more.ns;
	total->longest_ns = max(total->longest_ns, more.longest_ns);
}

static inline void ms_times_add_one(struct ms_times *total, u64 ns,
				    u64 clock_cost)
{
	ns -= min(ns, clock_cost);
	ms_times_add(total, (struct ms_times){ 1, ns, ns });
}

/* Between these, holds of an allocator's lock are timed. The second adds the figures. */
void ms_lock_time_start(void);
void ms_lock_time_stop(struct ms_job *job);

/* The stores are timed from the first get to the last put. */
int ms_timing_get(void);
void ms_timing_put(void);
void ms_time_nothing(void);
u64 ms_timing_missed(void);

#endif
