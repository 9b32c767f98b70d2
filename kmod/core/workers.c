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

struct crew {
	int (*work)(struct ms_worker *worker);
	struct completion start, done;
	int error;
};

struct thread {
	struct ms_worker worker;
	struct crew *crew;
	struct task_struct *task;
};

int ms_worker_breathe(struct ms_worker *worker)
{
	cond_resched();
	return READ_ONCE(
		container_of(worker, struct thread, worker)->crew->error);
}

static int thread_main(void *data)
{
	struct thread *thread = data;
	struct crew *crew = thread->crew;

	wait_for_completion(&crew->start);
	cmpxchg(&crew->error, 0, crew->work(&thread->worker));
	complete(&crew->done);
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
	struct crew crew = { .work = work };
	unsigned int started = 0;

	if (!threads)
		return -ENOMEM;
	init_completion(&crew.start);
	init_completion(&crew.done);
	while (started < count && !crew.error) {
		threads[started] = (struct thread){
			.worker = { job, shared, started,
				    ms_random(&job->random, U64_MAX) },
			.crew = &crew,
		};
		crew.error = thread_start(&threads[started]);
		started += !crew.error;
	}
	complete_all(&crew.start);
	for (unsigned int i = 0; i < started && !READ_ONCE(crew.error); i++)
		if (wait_for_completion_killable(&crew.done))
			cmpxchg(&crew.error, 0, -EINTR);
	/* This waits until each has left the module's code. */
	for (unsigned int i = 0; i < started; i++)
		kthread_stop_put(threads[i].task);
	kvfree(threads);
	return crew.error;
}
