/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_CORE_CORE_H
#define KMOD_CORE_CORE_H

#include "kmod/job.h"

/* The engine stays loaded until ms_engine_put(). */
const struct ms_engine *ms_engine_get(const char *name);
void ms_engine_put(const struct ms_engine *engine);
int ms_engine_describe(struct ms_engine_info *info);

int ms_run(struct ms_run *run);
int ms_test_describe(struct ms_test_info *info);

extern const struct ms_task ms_tree_workloads[], ms_iova_workloads[];
extern const struct ms_task ms_tree_tests[], ms_iova_tests[];
/* For a test that has outlived its killed caller. Returns 0 or -EINTR. */
int ms_tree_tests_wait(void);
void ms_tree_tests_exit(void);

/* A tree is copied under a spinlock, where the job cannot be killed. */
#define MS_MAX_COPIED 65536

int ms_store_workload(struct ms_job *job);
/* A figure for each path that was taken. */
void ms_path_figures(struct ms_job *job, const u64 paths[NR_STORE_PATHS]);

/* One of several kernel threads that run the same function. */
struct ms_worker {
	struct ms_job *job;
	void *shared;
	unsigned int index;
	u64 random;
};

/*
 * Starts them together, spread over the CPUs, and returns the first error. Each
 * calls ms_worker_breathe() in its loop, and returns what that returns.
 */
int ms_run_workers(struct ms_job *job, unsigned int count,
		   int (*work)(struct ms_worker *worker), void *shared);
int ms_worker_breathe(struct ms_worker *worker);

int ms_timing_get(void);
void ms_timing_put(void);
void ms_time_nothing(void);
u64 ms_timing_missed(void);

#endif
