// SPDX-License-Identifier: GPL-2.0-only
/*
 * known_stores N [GO DONE]: a static program that makes exactly 2N stores to its
 * address space: between reading a line from the fifo GO and writing one to DONE.
 * With THREADS or PROCESSES in the environment, each of that many makes them.
 */

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define PAGE ((long)getpagesize())

static long count;
static pthread_barrier_t *all;

static void store(char *page)
{
	for (long i = 0; i < count; i++)
		munmap(mmap(page, PAGE, PROT_READ,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
		       PAGE);
}

static void *store_together(void *page)
{
	pthread_barrier_wait(all);
	store(page);
	pthread_barrier_wait(all);
	pause();
	return NULL;
}

static long how_many(const char *variable)
{
	const char *value = getenv(variable);

	return value ? strtol(value, NULL, 10) : 1;
}

static int make_barrier(long tasks)
{
	pthread_barrierattr_t shared;

	all = mmap(NULL, sizeof(*all), PROT_READ | PROT_WRITE,
		   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pthread_barrierattr_init(&shared);
	pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	return all == MAP_FAILED || pthread_barrier_init(all, &shared, tasks);
}

static int start_tasks(long threads, long processes, char *area)
{
	pthread_attr_t small;
	pthread_t id;

	if (make_barrier(threads + processes - 1))
		return -1;
	for (long i = 1; i < processes; i++) {
		pid_t child = fork();

		if (child < 0)
			return -1;
		if (child)
			continue;
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		store_together(area);
	}
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 16 * PAGE);
	for (long i = 1; i < threads; i++)
		if (pthread_create(&id, &small, store_together,
				   area + 4 * PAGE * i))
			return -1;
	return 0;
}

int main(int argc, char **argv)
{
	char *area = (char *)0x100000000000, byte;

	count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	if (start_tasks(how_many("THREADS"), how_many("PROCESSES"), area) ||
	    (argc > 3 && read(open(argv[2], O_RDONLY), &byte, 1) != 1))
		return 1;
	pthread_barrier_wait(all);
	store(area);
	pthread_barrier_wait(all);
	return argc > 3 && write(open(argv[3], O_WRONLY), "\n", 1) != 1;
}
