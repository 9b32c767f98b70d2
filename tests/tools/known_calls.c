// SPDX-License-Identifier: GPL-2.0-only
/*
 * known_calls WHAT N [VMAS]: a static program that first maps VMAS more VMAs, and then
 *
 *	search		makes N gap searches
 *	no-room		makes N requests that no gap can hold
 *	fork		forks N children, which exit at once
 *	failed-fork	makes N forks that fail, under vm.overcommit_memory=2
 *	lock		takes mmap_lock N times for reading, and 2N times for writing
 *	wait		waits for mmap_lock while a thread holds it to fill N MiB, and
 *			prints the nanoseconds that the waiting call took
 *
 * Its status is 1 if any of that goes otherwise.
 */

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE ((long)getpagesize())
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)
#define PADDING ((char *)0x100000000000)

/* In pairs, with a gap after each. */
static bool add_vmas(long count)
{
	for (long i = 0; i < count; i++)
		if (mmap(PADDING + (i + i / 2) * PAGE, PAGE,
			 i % 2 ? PROT_READ : PROT_NONE, ANONYMOUS | MAP_FIXED,
			 -1, 0) == MAP_FAILED)
			return false;
	return true;
}

static bool search(void)
{
	return !munmap(mmap(NULL, PAGE, PROT_READ, ANONYMOUS, -1, 0), PAGE);
}

static bool find_no_room(void)
{
#ifdef MAP_32BIT
	/* It has 1 GiB to search, and no second try elsewhere. */
	return mmap(NULL, (3L << 29) + PAGE, PROT_NONE, ANONYMOUS | MAP_32BIT,
		    -1, 0) == MAP_FAILED;
#else
	/* All up to the stack. It is two searches: one downwards, and then one upwards. */
	size_t size = (size_t)__builtin_frame_address(0) - (1L << 20);

	return mmap(NULL, size, PROT_NONE, ANONYMOUS, -1, 0) == MAP_FAILED;
#endif
}

static bool fork_child(void)
{
	pid_t child = fork();

	if (!child)
		_exit(0);
	return child > 0 && waitpid(child, NULL, 0) == child;
}

/* Commits all the memory that it may, so that there is none for a copy. */
static bool fail_to_fork(void)
{
	static bool committed;

	for (long size = 1L << 36; !committed && size >= 1L << 24; size /= 2)
		(void)!mmap(NULL, size, PROT_WRITE, ANONYMOUS, -1, 0);
	committed = true;
	return !fork_child() && errno == ENOMEM;
}

static bool take_lock(void)
{
	static char byte;

	syscall(SYS_brk, 0);
	syscall(SYS_brk, 0);
	return !msync((void *)((long)&byte & -PAGE), PAGE, MS_ASYNC);
}

static long now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

struct area {
	char *start;
	long size;
};

/* The kernel holds the lock for reading until it has filled all the pages. */
static void *fill(void *argument)
{
	const struct area *area = argument;

	madvise(area->start, area->size, MADV_POPULATE_WRITE);
	return NULL;
}

static bool wait_for_lock(long mebibytes)
{
	struct area area = { .size = mebibytes << 20 };
	unsigned char is_filled = 0;
	pthread_t holder;
	long ns;

	area.start = mmap(NULL, area.size, PROT_WRITE, ANONYMOUS, -1, 0);
	if (madvise(area.start, area.size, MADV_NOHUGEPAGE) ||
	    pthread_create(&holder, NULL, fill, &area))
		return false;
	while (!is_filled && !mincore(area.start, PAGE, &is_filled))
		sched_yield();
	ns = now_ns();
	syscall(SYS_brk, 0);
	printf("%ld\n", now_ns() - ns);
	return !pthread_join(holder, NULL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		bool (*once)(void);
	} actions[] = {
		{ "search", search },	{ "no-room", find_no_room },
		{ "fork", fork_child }, { "failed-fork", fail_to_fork },
		{ "lock", take_lock },
	};
	long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;

	if (argc < 3 || !add_vmas(argc > 3 ? strtol(argv[3], NULL, 10) : 0))
		return 1;
	if (!strcmp(argv[1], "wait"))
		return !wait_for_lock(count);
	for (size_t i = 0; i < sizeof(actions) / sizeof(*actions); i++) {
		if (strcmp(argv[1], actions[i].name) != 0)
			continue;
		while (count--)
			if (!actions[i].once())
				return 1;
		return 0;
	}
	return 1;
}
