// SPDX-License-Identifier: GPL-2.0-only
/* Finds and runs workloads and self-tests. */

#include <linux/array_size.h>
#include <linux/atomic.h>
#include <linux/bug.h>
#include <linux/err.h>
#include <linux/export.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/kstrtox.h>
#include <linux/minmax.h>
#include <linux/panic.h>
#include <linux/rwsem.h>
#include <linux/sched.h>
#include <linux/sched/signal.h>
#include <linux/sprintf.h>
#include <linux/stdarg.h>
#include <linux/string.h>
#include <linux/timekeeping.h>

#include "kmod/core/core.h"

#define MAX_OPS (1ULL << 32)

/* A job that counts nodes, injects faults or times locks must run alone. */
static DECLARE_RWSEM(jobs_lock);

int ms_fail(struct ms_job *job, const char *fmt, ...)
{
	va_list args;

	if (cmpxchg(&job->result->verdict, MS_PASSED, MS_FAILED) == MS_PASSED) {
		va_start(args, fmt);
		vsnprintf(job->result->message, sizeof(job->result->message),
			  fmt, args);
		va_end(args);
	}
	return -EBADMSG;
}
EXPORT_SYMBOL_GPL(ms_fail);

int ms_skip(struct ms_job *job, const char *why)
{
	job->result->verdict = MS_SKIPPED;
	strscpy(job->result->message, why, sizeof(job->result->message));
	return 0;
}

bool ms_arg_within(struct ms_job *job, enum ms_arg arg, const char *name,
		   u64 least, u64 most)
{
	if (job->args[arg] >= least && job->args[arg] <= most)
		return true;
	ms_fail(job, "--%s must be from %llu to %llu", name, least, most);
	return false;
}

void ms_figure(struct ms_job *job, const char *name, u64 value)
{
	struct ms_result *result = job->result;

	if (WARN_ON_ONCE(result->nr_figures == MS_MAX_FIGURES))
		return;
	strscpy(result->figures[result->nr_figures].name, name, MS_NAME_SIZE);
	result->figures[result->nr_figures++].value = value;
}
EXPORT_SYMBOL_GPL(ms_figure);

int ms_breathe(void)
{
	cond_resched();
	return fatal_signal_pending(current) ? -EINTR : 0;
}
EXPORT_SYMBOL_GPL(ms_breathe);

/* splitmix64 */
u64 ms_random(u64 *state, u64 bound)
{
	u64 mixed = *state += 0x9e3779b97f4a7c15ULL;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9ULL;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebULL;
	return (mixed ^ mixed >> 31) % bound;
}
EXPORT_SYMBOL_GPL(ms_random);

/* The count itself is not exported. Without the file, only the first warning shows. */
unsigned long ms_warnings(void)
{
	struct file *file = filp_open("/sys/kernel/warn_count", O_RDONLY, 0);
	unsigned long count = test_taint(TAINT_WARN);
	char text[24] = "";
	loff_t position = 0;

	if (IS_ERR(file))
		return count;
	if (kernel_read(file, text, sizeof(text) - 1, &position) > 0)
		count = simple_strtoul(text, NULL, 10);
	fput(file);
	return count;
}
EXPORT_SYMBOL_GPL(ms_warnings);

u64 ms_clock_cost(void)
{
	u64 least = U64_MAX;

	for (int i = 0; i < 64; i++) {
		u64 start = ms_now();

		least = min(least, ms_now() - start);
	}
	return least;
}

static const struct ms_task *test_at(const struct ms_engine *engine, u32 index)
{
	const struct ms_task *const tables[] = { ms_tree_tests, engine->tests,
						 ms_iova_tests };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct ms_task *test = tables[i]; test->name; test++)
			if (!index--)
				return test;
	return NULL;
}

/* Every engine has the same tests. */
int ms_test_describe(struct ms_test_info *info)
{
	const struct ms_engine *engine = ms_engine_get("kernel");
	const struct ms_task *test;

	if (!engine)
		return -ENODEV;
	test = test_at(engine, info->index);
	if (test)
		strscpy_pad(info->name, test->name, sizeof(info->name));
	ms_engine_put(engine);
	return test ? 0 : -ENOENT;
}

static const struct ms_task *find(const struct ms_task *task, const char *name)
{
	while (task->name && strncmp(task->name, name, MS_NAME_SIZE))
		task++;
	return task->name ? task : NULL;
}

static int run_alone(struct ms_job *job, const struct ms_task *task)
{
	int error;

	if (down_write_killable(&jobs_lock))
		return -EINTR;
	error = ms_tree_tests_wait() ?: task->run(job);
	up_write(&jobs_lock);
	return error;
}

static int run_test(struct ms_job *job, const char *name)
{
	const struct ms_task *test;
	u32 index = 0;

	do {
		test = test_at(job->engine, index++);
		if (!test)
			return -ENOENT;
	} while (strncmp(test->name, name, MS_NAME_SIZE));
	return run_alone(job, test);
}

static int run_job(struct ms_job *job, const char *name)
{
	const struct ms_task *workload = find(ms_tree_workloads, name) ?:
						 find(ms_iova_workloads, name);
	int error;

	if (!ms_arg_within(job, MS_ARG_OPS, "ops", 1, MAX_OPS))
		return -EINVAL;
	if (!workload)
		return run_test(job, name);
	if (job->args[MS_ARG_FAIL_PERCENT] || job->args[MS_ARG_LOCK_TIME])
		return run_alone(job, workload);
	/* It takes microseconds, and a recorder must not wait for the job it is to trace. */
	if (!strcmp(workload->name, "probe-cost"))
		return workload->run(job);
	if (down_read_killable(&jobs_lock))
		return -EINTR;
	error = ms_tree_tests_wait() ?: workload->run(job);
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
	ms_engine_put(job.engine);
	return error == -EBADMSG ? 0 : error;
}
