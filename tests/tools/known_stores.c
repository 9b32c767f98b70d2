// SPDX-License-Identifier: GPL-2.0-only
/*
 * known_stores N [GO DONE]: a static program that makes exactly 2N stores to its
 * address space: between reading a line from the fifo GO and writing one to DONE.
 */

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
	char byte;

	if (argc > 3 && read(open(argv[2], O_RDONLY), &byte, 1) != 1)
		return 1;
	while (count--)
		munmap(mmap((void *)0x100000000000, 4096, PROT_READ,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
		       4096);
	return argc > 3 && write(open(argv[3], O_WRONLY), "\n", 1) != 1;
}
