// SPDX-License-Identifier: GPL-2.0-only
/*
 * fixed_time [MILLISECONDS [MAPPINGS]]: grows and shrinks the heap for that much
 * CPU time, 20 ms by default, and prints "average:N" in operations a second, as
 * will-it-scale does. Extra mappings make the tree taller, and so each store slower.
 */

#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define PAGE ((long)getpagesize())
#define NSEC_PER_MSEC 1000000
/* Reading a CPU clock is a system call, which must stay a small part of the work. */
#define OPS_PER_READING 16

static uint64_t cpu_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return used.tv_sec * 1000000000ULL + used.tv_nsec;
}

/* Neighbours differ in their protection, so that they cannot merge. */
static void add_mappings(long count)
{
	for (long i = 0; i < count; i++)
		if (mmap(NULL, PAGE, i % 2 ? PROT_NONE : PROT_READ,
			 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
			err(1, "mmap");
}

static void grow_and_shrink(char *heap_end)
{
	if (brk(heap_end + PAGE) || brk(heap_end))
		err(1, "brk");
}

int main(int argc, char **argv)
{
	long milliseconds = argc > 1 ? strtol(argv[1], NULL, 10) : 20;
	long mappings = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	uint64_t start, elapsed, ops = 0;
	char *heap_end = sbrk(0);

	if (argc > 3 || milliseconds <= 0 || mappings < 0)
		errx(2, "usage: fixed_time [MILLISECONDS [MAPPINGS]]");
	add_mappings(mappings);

	start = cpu_ns();
	do {
		for (int i = 0; i < OPS_PER_READING; i++)
			grow_and_shrink(heap_end);
		ops += OPS_PER_READING;
		elapsed = cpu_ns() - start;
	} while (elapsed < (uint64_t)milliseconds * NSEC_PER_MSEC);

	printf("average:%.0f\n", 1e9 * (double)ops / (double)elapsed);
	return 0;
}
