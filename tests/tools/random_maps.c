// SPDX-License-Identifier: GPL-2.0-only
/*
 * random_maps N [GO DONE]: changes its mappings N times, in every way that it knows,
 * and forks. Each process makes N more changes, and then saves /proc/self/maps as
 * parent.maps or child.maps. With the fifos, it reads a line from GO before it forks,
 * and writes one to DONE at the end.
 */

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE ((long)getpagesize())
#define AREA ((char *)0x100000000000)
#define AREA_PAGES 400

static char *random_page(void)
{
	return AREA + random() % AREA_PAGES * PAGE;
}

static long random_size(void)
{
	return (1 + random() % (random() % 50 ? 3 : 60)) * PAGE;
}

static void attach_and_detach_segment(char *page, long size)
{
	int segment = shmget(IPC_PRIVATE, size, 0600);

	shmat(segment, page, SHM_REMAP);
	shmctl(segment, IPC_RMID, NULL);
	shmdt(page);
}

/* Many of these calls fail, as on a hole, and some only half way. */
static void change_something(void)
{
	static const int protections[] = { PROT_NONE, PROT_READ,
					   PROT_READ | PROT_WRITE };
	int protection = protections[random() % 3];
	char *page = random_page(), *other_page = random_page();
	long size = random_size(), other_size = random_size();

	switch (random() % 16) {
	case 0:
	case 1:
		munmap(page, size);
		break;
	case 2:
	case 3:
		mprotect(page, size, protection);
		break;
	case 4:
		mremap(page, size, other_size, 0);
		break;
	case 5:
		mremap(page, size, other_size, MREMAP_MAYMOVE | MREMAP_FIXED,
		       other_page);
		break;
	case 6:
		madvise(page, size, MADV_DONTFORK);
		break;
	case 7:
		attach_and_detach_segment(page, size);
		break;
	case 8:
		sbrk(size + other_size);
		sbrk(-size);
		break;
	default:
		(void)!mmap(page, size, protection,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	}
}

static void change(long count)
{
	while (count--)
		change_something();
}

/* Without stdio, whose buffers would change the mappings. */
static void save_maps(const char *name)
{
	int from = open("/proc/self/maps", O_RDONLY), to = creat(name, 0644);
	static char buffer[4096];
	ssize_t size;

	while ((size = read(from, buffer, sizeof(buffer))))
		if (size < 0 || write(to, buffer, size) != size)
			err(1, "%s", name);
}

int main(int argc, char **argv)
{
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	int status = 0;
	pid_t child;
	char byte;

	change(count);
	if (argc > 3 && read(open(argv[2], O_RDONLY), &byte, 1) != 1)
		err(1, "%s", argv[2]);
	child = fork();
	srandom(child ? 2 : 3);
	change(count);
	if (child && (child < 0 || wait(&status) < 0 || status))
		errx(1, "the child failed");
	save_maps(child ? "parent.maps" : "child.maps");
	if (child && argc > 3 && write(open(argv[3], O_WRONLY), "\n", 1) != 1)
		err(1, "%s", argv[3]);
	return 0;
}
