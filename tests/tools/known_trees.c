// SPDX-License-Identifier: GPL-2.0-only
/*
 * A static program that makes known stores to several kinds of tree. It takes the
 * name "counted" once it has set up, for "record --comm counted".
 *
 * known_trees trees DEVICE   makes and removes 60 files in tmpfs; enables and
 *                            disables a PCI device; forks a child that exits; and
 *                            starts an exec. It prints how many VMAs it forked with,
 *                            of which 20 are not inherited.
 * known_trees replace        maps 200 pages over themselves, and unmaps most of them.
 */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE ((long)getpagesize())
/* Below the program, so that the first VMA that a fork meets is one of these. */
#define AREA ((char *)0x100000)
#define FILES 60
#define NOT_INHERITED 20
#define REPLACED 200

static void check(int ok, const char *what)
{
	if (ok)
		return;
	perror(what);
	exit(1);
}

static char *map_page(long number, int protection)
{
	char *page = AREA + 2 * number * PAGE;

	check(mmap(page, PAGE, protection,
		   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page,
	      "mmap");
	return page;
}

/* [vsyscall] is listed, but is in no tree. */
static void print_vmas(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[512];
	int count = 0;

	check(maps != NULL, "maps");
	while (fgets(line, sizeof(line), maps))
		count += !strstr(line, "[vsyscall]");
	printf("%d\n", count);
	fflush(stdout);
}

static void make_and_remove_files(void)
{
	char name[16];

	for (int i = 0; i < 2 * FILES; i++) {
		snprintf(name, sizeof(name), "%d", i % FILES);
		check(!(i < FILES ? close(creat(name, 0600)) : unlink(name)),
		      name);
	}
}

static void store_to_trees(const char *device)
{
	char folder[] = "/dev/shm/known-XXXXXX";
	int enable = open(device, O_WRONLY | O_CLOEXEC), status;

	check(enable >= 0, device);
	check(mkdtemp(folder) && !chdir(folder), folder);
	for (long i = 0; i < 2L * NOT_INHERITED; i++)
		check(!madvise(map_page(i, PROT_READ), PAGE,
			       i % 2 ? MADV_NORMAL : MADV_DONTFORK),
		      "madvise");
	print_vmas();

	prctl(PR_SET_NAME, "counted");
	make_and_remove_files();
	check(write(enable, "1", 1) == 1 && write(enable, "0", 1) == 1, device);
	if (!fork())
		_exit(0);
	check(wait(&status) > 0 && !status, "fork");
	/* The name changes back after the first store, which is the new stack's. */
	execle("/proc/self/exe", "known_trees", NULL, (char *[]){ NULL });
	check(0, "exec");
}

/* Mapping a page over itself is an exact fit. Unmapping it, between holes, is not. */
static void replace_pages(void)
{
	for (long i = 0; i < REPLACED; i++)
		map_page(i, PROT_READ);

	prctl(PR_SET_NAME, "counted");
	for (long i = 0; i < REPLACED; i++) {
		char *page = map_page(i, PROT_NONE);

		check(i % 4 == 0 || !munmap(page, PAGE), "munmap");
	}
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "trees"))
		store_to_trees(argv[2]);
	else if (argc == 2 && !strcmp(argv[1], "replace"))
		replace_pages();
	else if (argc > 1)
		return 2;
	return 0;
}
