// SPDX-License-Identifier: GPL-2.0-only
/*
 * known_stores N [GO DONE]: a static program that makes exactly 2N stores to its
 * address space: between reading a line from the fifo GO and writing one to DONE.
 * With THREADS in the environment, each of that many threads makes them.
 */

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096L

static long count;
static pthread_barrier_t all;

static void store(char *page)
{
	for (long i = 0; i < count; i++)
		munmap(mmap(page, PAGE, PROT_READ,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
		       PAGE);
}

static void *store_together(void *page)
{
	pthread_barrier_wait(&all);
	store(page);
	pthread_barrier_wait(&all);
	pause();
	return NULL;
}

static int start_threads(long threads, char *area)
{
	pthread_attr_t small;
	pthread_t id;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 16 * PAGE);
	pthread_barrier_init(&all, NULL, threads);
	for (long i = 1; i < threads; i++)
		if (pthread_create(&id, &small, store_together,
				   area + 4 * PAGE * i))
			return -1;
	return 0;
}

int main(int argc, char **argv)
{
	const char *threads = getenv("THREADS");
	char *area = (char *)0x100000000000, byte;

	count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	if (start_threads(threads ? strtol(threads, NULL, 10) : 1, area) ||
	    (argc > 3 && read(open(argv[2], O_RDONLY), &byte, 1) != 1))
		return 1;
	pthread_barrier_wait(&all);
	store(area);
	pthread_barrier_wait(&all);
	return argc > 3 && write(open(argv[3], O_WRONLY), "\n", 1) != 1;
}
