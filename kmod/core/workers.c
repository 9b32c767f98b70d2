// SPDX-License-Identifier: GPL-2.0-only
/* Runs a job's function on several threads. */

#include <linux/atomic.h>
#include <linux/completion.h>
#include <linux/cpumask.h>
#include <linux/err.h>
#include <linux/kthread.h>
#include <linux/sched.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "kmod/core/core.h"

struct ms_worker_group {
	int (*work)(struct ms_worker *worker);
	struct completion start, done;
	int error; /* the first, which stops every thread */
};

int ms_worker_yield(struct ms_worker *worker)
{
	cond_resched();
	return READ_ONCE(worker->group->error);
}

static int thread_main(void *data)
{
	struct ms_worker *worker = data;
	struct ms_worker_group *group = worker->group;

	wait_for_completion(&group->start);
	cmpxchg(&group->error, 0, group->work(worker));
	complete(&group->done);
	return 0;
}

static int thread_start(struct ms_worker *worker)
{
	worker->task = kthread_create(thread_main, worker, "maplescope/%u",
				      worker->index);
	if (IS_ERR(worker->task))
		return PTR_ERR(worker->task);
	get_task_struct(worker->task);
	set_cpus_allowed_ptr(
		worker->task,
		cpumask_of(cpumask_local_spread(worker->index, NUMA_NO_NODE)));
	wake_up_process(worker->task);
	return 0;
}

int ms_run_workers(struct ms_job *job, unsigned int count,
		   int (*work)(struct ms_worker *worker), void *shared)
{
	struct ms_worker *workers =
		kvcalloc(count, sizeof(*workers), GFP_KERNEL);
	struct ms_worker_group group = { .work = work };
	unsigned int started = 0;

	if (!workers)
		return -ENOMEM;
	init_completion(&group.start);
	init_completion(&group.done);
	while (started < count && !group.error) {
		u64 seed = ms_random(&job->random, U64_MAX);

		workers[started] = (struct ms_worker){ job, shared, started,
						       seed, &group };
		group.error = thread_start(&workers[started]);
		if (!group.error)
			started++;
	}
	complete_all(&group.start);
	for (unsigned int i = 0; i < started && !READ_ONCE(group.error); i++)
		if (wait_for_completion_killable(&group.done))
			cmpxchg(&group.error, 0, -EINTR);
	/* This waits until each has left the module's code. */
	for (unsigned int i = 0; i < started; i++)
		kthread_stop_put(workers[i].task);
	kvfree(workers);
	return group.error;
}
