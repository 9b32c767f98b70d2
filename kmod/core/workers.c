// SPDX-License-Identifier: GPL-2.0-only
/* Runs a job's function on several threads. */

#include <linux/atomic.h>
#include <linux/completion.h>
#include <linux/container_of.h>
#include <linux/cpumask.h>
#include <linux/err.h>
#include <linux/kthread.h>
#include <linux/sched.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "kmod/core/core.h"

struct thread_group {
	int (*work)(struct ms_worker *worker);
	struct completion start, done;
	int error; /* the first, which stops every thread */
};

struct thread {
	struct ms_worker worker;
	struct thread_group *group;
	struct task_struct *task;
};

int ms_worker_yield(struct ms_worker *worker)
{
	cond_resched();
	return READ_ONCE(
		container_of(worker, struct thread, worker)->group->error);
}

static int thread_main(void *data)
{
	struct thread *thread = data;
	struct thread_group *group = thread->group;

	wait_for_completion(&group->start);
	cmpxchg(&group->error, 0, group->work(&thread->worker));
	complete(&group->done);
	return 0;
}

static int thread_start(struct thread *thread)
{
	thread->task = kthread_create(thread_main, thread, "maplescope/%u",
				      thread->worker.index);
	if (IS_ERR(thread->task))
		return PTR_ERR(thread->task);
	get_task_struct(thread->task);
	set_cpus_allowed_ptr(thread->task,
			     cpumask_of(cpumask_local_spread(
				     thread->worker.index, NUMA_NO_NODE)));
	wake_up_process(thread->task);
	return 0;
}

int ms_run_workers(struct ms_job *job, unsigned int count,
		   int (*work)(struct ms_worker *worker), void *shared)
{
	struct thread *threads = kvcalloc(count, sizeof(*threads), GFP_KERNEL);
	struct thread_group group = { .work = work };
	unsigned int started = 0;

	if (!threads)
		return -ENOMEM;
	init_completion(&group.start);
	init_completion(&group.done);
	while (started < count && !group.error) {
		threads[started] = (struct thread){
			.worker = { job, shared, started,
				    ms_random(&job->random, U64_MAX) },
			.group = &group,
		};
		group.error = thread_start(&threads[started]);
		if (!group.error)
			started++;
	}
	complete_all(&group.start);
	for (unsigned int i = 0; i < started && !READ_ONCE(group.error); i++)
		if (wait_for_completion_killable(&group.done))
			cmpxchg(&group.error, 0, -EINTR);
	/* This waits until each has left the module's code. */
	for (unsigned int i = 0; i < started; i++)
		kthread_stop_put(threads[i].task);
	kvfree(threads);
	return group.error;
}
