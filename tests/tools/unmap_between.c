// SPDX-License-Identifier: GPL-2.0-only
/*
 * unmap_between CALL: removes one mapping that has a neighbour on each side, for which
 * no tracepoint fires from 6.12 on. CALL is brk, io_destroy or munmap32. It then maps
 * a page at LATER_PAGE, and copies /proc/self/maps to its output.
 */

#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE ((long)getpagesize())
#define LOW_AREA ((char *)0x20000000)
#define LATER_PAGE ((char *)0x100000000000)
#define I386_MUNMAP 91

static void map_at(char *start, long size)
{
	if (mmap(start, size, PROT_READ,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
		err(1, "mmap");
}

static void shrink_heap_below_a_neighbour(void)
{
	char *end = sbrk(0);

	end += -(long)end % PAGE + 3 * PAGE;
	if (brk(end))
		err(1, "brk");
	map_at(end, PAGE);
	if (brk(end - PAGE))
		err(1, "brk");
}

/* Each context has a mapping. The first few may fill holes, and the rest lie side by side. */
static void destroy_a_middle_context(void)
{
	unsigned long contexts[32] = {};

	for (int i = 0; i < 32; i++)
		if (syscall(SYS_io_setup, 1, &contexts[i]))
			err(1, "io_setup");
	if (syscall(SYS_io_destroy, contexts[30]))
		err(1, "io_destroy");
}

/* The mapping is split first, so the number of mappings rises. */
static void punch_hole_by_32_bit_call(void)
{
	long result = I386_MUNMAP;

	map_at(LOW_AREA, 3 * PAGE);
#ifdef __x86_64__
	__asm__ volatile("int $0x80"
			 : "+a"(result)
			 : "b"(LOW_AREA + PAGE), "c"(PAGE)
			 : "memory", "r8", "r9", "r10", "r11");
#endif
	if (result)
		errx(1, "the 32-bit munmap failed");
}

/* Without stdio, whose buffers would change the mappings. */
static void print_maps(void)
{
	int maps = open("/proc/self/maps", O_RDONLY);
	static char buffer[4096];
	ssize_t size;

	while ((size = read(maps, buffer, sizeof(buffer))))
		if (size < 0 || write(STDOUT_FILENO, buffer, size) != size)
			err(1, "/proc/self/maps");
}

int main(int argc, char **argv)
{
	const char *call = argc > 1 ? argv[1] : "";

	if (!strcmp(call, "brk"))
		shrink_heap_below_a_neighbour();
	else if (!strcmp(call, "io_destroy"))
		destroy_a_middle_context();
	else if (!strcmp(call, "munmap32"))
		punch_hole_by_32_bit_call();
	else
		errx(2, "usage: unmap_between brk|io_destroy|munmap32");
	map_at(LATER_PAGE, PAGE);
	print_maps();
	return 0;
}
