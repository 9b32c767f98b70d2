// SPDX-License-Identifier: GPL-2.0-only
/* The pattern of will-it-scale's brk1: grow the heap by a page, and shrink it. */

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
struct race {
	pthread_barrier_t start;
	uint64_t ops;
	unsigned long top;
	bool refused;
};

static void *grow_and_shrink(void *argument)
{
	struct race *race = argument;

	/* A forked heap cannot be extended, so first make a VMA that can. */
	syscall(SYS_brk, race->top);
	pthread_barrier_wait(&race->start);
	for (uint64_t op = 0; op < race->ops; op++) {
		if ((unsigned long)syscall(SYS_brk, race->top + PAGE) !=
		    race->top + PAGE)
			race->refused = true;
		syscall(SYS_brk, race->top);
	}
	return NULL;
}

static int start_task(struct race *race, bool thread, pthread_t *id)
{
	pthread_attr_t attr;
	pid_t child;

	if (thread) {
		pthread_attr_init(&attr);
		pthread_attr_setstacksize(&attr, THREAD_STACK);
		errno = pthread_create(id, &attr, grow_and_shrink, race);
		return errno ? -1 : 0;
	}
	child = fork();
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		grow_and_shrink(race);
		_exit(0);
	}
	return child < 0 ? -1 : 0;
}

static struct race *make_race(const struct bench *bench)
{
	struct race *race = mmap(NULL, sizeof(*race), PROT_READ | PROT_WRITE,
				 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pthread_barrierattr_t attr;

	if (race == MAP_FAILED)
		return NULL;
	pthread_barrierattr_init(&attr);
	pthread_barrierattr_setpshared(&attr, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(&race->start, &attr,
			     bench->value[PARAM_TASKS] + 1);
	race->ops = bench->value[PARAM_OPS];
	return race;
}

static int run_race(const struct bench *bench, struct race *race,
		    pthread_t *ids, struct error *err)
{
	bool threads = bench->value[PARAM_MODE] == MODE_THREAD;
	uint64_t tasks = bench->value[PARAM_TASKS], start;

	/* Room for what starting threads allocates, so that malloc leaves the break alone. */
	mallopt(M_MMAP_MAX, 0);
	mallopt(M_TRIM_THRESHOLD, INT_MAX);
	free(xcalloc(tasks + 1, PAGE));
	race->top = roundup((unsigned long)syscall(SYS_brk, 0), PAGE) + PAGE;
	for (uint64_t i = 0; i < tasks; i++)
		if (start_task(race, threads, &ids[i]))
			return bench_call_failed("starting a task", err);
	start = now_ns();
	pthread_barrier_wait(&race->start);
	for (uint64_t i = 0; i < tasks; i++) {
		int status = 0;

		if (threads)
			pthread_join(ids[i], NULL);
		else if (wait(&status) < 0 || status)
			return fail(err, "run it again",
				    "a task of the workload was killed");
	}
	if (race->refused)
		return fail(err, "raise the limit (ulimit -d)",
			    "the heap could not grow");
	bench_result(bench, NULL, race->ops * tasks, now_ns() - start);
	return 0;
}

static int run_brk(const struct bench *bench, struct error *err)
{
	struct race *race = make_race(bench);
	pthread_t *ids;
	int result;

	if (!race)
		return bench_call_failed("mmap", err);
	ids = xcalloc(bench->value[PARAM_TASKS], sizeof(*ids));
	result = run_race(bench, race, ids, err);
	free(ids);
	return result;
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
	{},
};
