// SPDX-License-Identifier: GPL-2.0-only
/* Finds a workload or a self-test by its name, and runs it. */

#include <linux/atomic.h>
#include <linux/rwsem.h>
#include <linux/string.h>

#include "kmod/core/core.h"

#define MAX_OPS (1ULL << 32)

/* A job that counts nodes, injects faults or times locks must run alone. */
static DECLARE_RWSEM(jobs_lock);

static atomic64_t jobs_started, jobs_ended;

/* Row @index of @table. If that is shorter, NULL, and its rows are taken off @index. */
static const struct ms_job_type *row_at(const struct ms_job_type *table,
					u32 *index)
{
	for (; table && table->name; table++)
		if (!(*index)--)
			return table;
	return NULL;
}

/* The self-tests are numbered through several tables. NULL past the last. */
static const struct ms_job_type *test_at(const struct ms_engine *engine,
					 u32 index)
{
	const struct ms_job_type *test = row_at(ms_tree_tests, &index);

	if (!test)
		test = row_at(engine->tests, &index);
	for (unsigned int i = 0; i < MS_NR_ALLOCATORS && !test; i++)
		if (ms_engine_allocator(engine, i))
			test = row_at(engine->allocators[i]->tests, &index);
	if (!test)
		test = row_at(ms_iova_tests, &index);
	return test ?: row_at(ms_iova_sequence_tests, &index);
}

/* Every engine has the same tests. */
int ms_test_describe(struct ms_test_info *info)
{
	const struct ms_engine *engine = ms_engine_get("kernel");
	const struct ms_job_type *test;

	if (!engine)
		return -ENODEV;
	test = test_at(engine, info->index);
	if (test)
		strscpy_pad(info->name, test->name, sizeof(info->name));
	module_put(engine->owner);
	return test ? 0 : -ENOENT;
}

static const struct ms_job_type *find(const struct ms_job_type *type,
				      const char *name)
{
	while (type->name && strncmp(type->name, name, MS_NAME_SIZE))
		type++;
	return type->name ? type : NULL;
}

static const struct ms_job_type *find_test(const struct ms_engine *engine,
					   const char *name)
{
	const struct ms_job_type *test;

	for (u32 index = 0; (test = test_at(engine, index)); index++)
		if (!strncmp(test->name, name, MS_NAME_SIZE))
			break;
	return test;
}

u64 ms_solitude(void)
{
	u64 ended = atomic64_read_acquire(&jobs_ended);
	u64 started = atomic64_read(&jobs_started);

	return started == ended + 1 ? started : 0;
}

static int run_counted(struct ms_job *job)
{
	int error;

	atomic64_inc_return(&jobs_started);
	error = job->type->run(job);
	atomic64_inc_return(&jobs_ended);
	return error;
}

static int run_job(struct ms_job *job, const char *name)
{
	const struct ms_job_type *workload =
		find(ms_tree_workloads, name)	      ?:
			find(ms_iova_workloads, name) ?:
			find(ms_replay_workloads, name);
	bool alone = !workload || job->args[MS_ARG_FAIL_PERCENT] ||
		     job->args[MS_ARG_LOCK_TIME];
	int error;

	if (!ms_arg_within(job, MS_ARG_OPS, "ops", 1, MAX_OPS))
		return -EINVAL;
	job->type = workload ?: find_test(job->engine, name);
	if (!job->type)
		return -ENOENT;
	if (job->type->never_waits && !alone)
		return run_counted(job);
	if (alone ? down_write_killable(&jobs_lock) :
		    down_read_killable(&jobs_lock))
		return -EINTR;
	error = ms_source_test_wait() ?: run_counted(job);
	if (alone)
		up_write(&jobs_lock);
	else
		up_read(&jobs_lock);
	return error;
}

int ms_run(struct ms_run *run)
{
	struct ms_job job = {
		.engine = ms_engine_get(run->engine),
		.args = run->args,
		.result = &run->result,
		.random = run->args[MS_ARG_SEED],
	};
	int error;

	memset(&run->result, 0, sizeof(run->result));
	if (!job.engine)
		return -ENODEV;
	error = run_job(&job, run->job);
	module_put(job.engine->owner);
	return error == MS_JOB_FAILED ? 0 : error;
}
