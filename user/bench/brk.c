// SPDX-License-Identifier: GPL-2.0-only
/* Workloads that move the break. "brk" is the pattern of will-it-scale's brk1. */

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/bench.h"

#define THREAD_STACK (128 << 10)

/* In memory that child processes share. */
struct shared {
	pthread_barrier_t start;
	uint64_t ops;
	/*
	 * When the last task ended its loop. Its exit is not timed: that may wait for a
	 * file to be flushed, and the instruction clock leaps ahead during a wait.
	 */
	uint64_t end_ns;
	uint64_t tasks_left;
	unsigned long top;
	bool refused;
};

static void *grow_and_shrink(void *argument)
{
	struct shared *shared = argument;

	/* A forked heap cannot be extended, so first make a VMA that can. */
	syscall(SYS_brk, shared->top);
	pthread_barrier_wait(&shared->start);
	for (uint64_t op = 0; op < shared->ops; op++) {
		if ((unsigned long)syscall(SYS_brk, shared->top + PAGE) !=
		    shared->top + PAGE)
			shared->refused = true;
		syscall(SYS_brk, shared->top);
	}
	if (!__atomic_sub_fetch(&shared->tasks_left, 1, __ATOMIC_RELAXED))
		shared->end_ns = now_ns();
	return NULL;
}

static int start_task(struct shared *shared, bool thread, pthread_t *id)
{
	pthread_attr_t attr;
	pid_t child;

	if (thread) {
		pthread_attr_init(&attr);
		pthread_attr_setstacksize(&attr, THREAD_STACK);
		errno = pthread_create(id, &attr, grow_and_shrink, shared);
		return errno ? -1 : 0;
	}
	child = fork();
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		grow_and_shrink(shared);
		_exit(0);
	}
	return child < 0 ? -1 : 0;
}

static struct shared *map_shared(const struct bench *bench)
{
	struct shared *shared = mmap(NULL, sizeof(*shared),
				     PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pthread_barrierattr_t attr;

	if (shared == MAP_FAILED)
		return NULL;
	pthread_barrierattr_init(&attr);
	pthread_barrierattr_setpshared(&attr, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(&shared->start, &attr,
			     bench->value[PARAM_TASKS] + 1);
	shared->ops = bench->value[PARAM_OPS];
	shared->tasks_left = bench->value[PARAM_TASKS];
	return shared;
}

static int run_tasks(const struct bench *bench, struct shared *shared,
		     pthread_t *ids, struct error *err)
{
	bool threads = bench->value[PARAM_MODE] == MODE_THREAD;
	uint64_t tasks = bench->value[PARAM_TASKS], start;

	/* Room for what starting threads allocates, so that malloc leaves the break alone. */
	mallopt(M_MMAP_MAX, 0);
	mallopt(M_TRIM_THRESHOLD, INT_MAX);
	free(xcalloc(tasks + 1, PAGE));
	shared->top = roundup((unsigned long)syscall(SYS_brk, 0), PAGE) + PAGE;
	for (uint64_t i = 0; i < tasks; i++)
		if (start_task(shared, threads, &ids[i]))
			return bench_call_failed("starting a task", err);
	start = now_ns();
	pthread_barrier_wait(&shared->start);
	for (uint64_t i = 0; i < tasks; i++) {
		int status = 0;

		if (threads)
			pthread_join(ids[i], NULL);
		else if (wait(&status) < 0 || status)
			return fail(err, "run it again",
				    "a task of the workload was killed");
	}
	if (shared->refused)
		return fail(err, "raise the limit (ulimit -d)",
			    "the heap could not grow");
	bench_result(bench, NULL, shared->ops * tasks, shared->end_ns - start);
	return 0;
}

static int run_brk(const struct bench *bench, struct error *err)
{
	struct shared *shared = map_shared(bench);
	pthread_t *ids;
	int result;

	if (!shared)
		return bench_call_failed("mmap", err);
	ids = xcalloc(bench->value[PARAM_TASKS], sizeof(*ids));
	result = run_tasks(bench, shared, ids, err);
	free(ids);
	return result;
}

static int run_heap(const struct bench *bench, struct error *err)
{
	unsigned long first = syscall(SYS_brk, 0), top = roundup(first, PAGE);
	uint64_t ops = bench->value[PARAM_OPS], start = now_ns(), done = 0, ns;

	for (; done < ops; done++) {
		top += PAGE;
		if ((unsigned long)syscall(SYS_brk, top) != top)
			break;
	}
	ns = now_ns() - start;
	/* Back to where malloc believes it to be. */
	syscall(SYS_brk, first);
	if (done < ops)
		return fail(err, "ask for less, or raise the limit (ulimit -d)",
			    "the heap could not grow");
	bench_result(bench, NULL, ops, ns);
	return 0;
}

const struct workload brk_workloads[] = {
	{ "brk",
	  "each task grows the heap by a page and shrinks it; threads share one break",
	  { [PARAM_OPS] = "10000",
	    [PARAM_MODE] = "process",
	    [PARAM_TASKS] = "1",
	    [PARAM_PADDING] = "0",
	    [PARAM_SEED] = "1" },
	  run_brk },
	{ "heap",
	  "grow the heap by a page, which is never touched",
	  { [PARAM_OPS] = "100000", [PARAM_PADDING] = "0", [PARAM_SEED] = "1" },
	  run_heap },
	{},
};
