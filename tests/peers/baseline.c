// SPDX-License-Identifier: GPL-2.0-only
/*
 * baseline FUNCTION COMMAND...: runs a command with the floor on a function, or,
 * for the function "tracepoints", with empty programs on the maple tree's.
 * For "module", maplescope.ko times the stores and nothing receives them.
 *
 * baseline brk: prints the median length of growing the heap and shrinking it again.
 */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "kmod/uapi.h"

#include "baseline.skel.h"

#define PAGE 4096
#define BRK_OPS 2001
#define PADDING 2
#define PADDING_AREA ((char *)0x10000000)

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
	return (*(const long *)a > *(const long *)b) -
	       (*(const long *)a < *(const long *)b);
}

/* Unlike a mean, the median leaves out interrupts and RCU's work. */
static int time_brk(void)
{
	static long lengths[BRK_OPS];
	long top = (syscall(SYS_brk, 0) / PAGE + 2) * PAGE;

	/* Or the heap's leaf would be full, and each round would split it. */
	for (long i = 0; i < PADDING; i++)
		if (mmap(PADDING_AREA + 2 * i * PAGE, PAGE, PROT_NONE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
			 0) == MAP_FAILED) {
			perror("mmap");
			return 1;
		}
	syscall(SYS_brk, top);
	for (int op = 0; op < BRK_OPS; op++) {
		long start = now_ns();

		if (syscall(SYS_brk, top + PAGE) != top + PAGE) {
			fputs("the heap could not grow\n", stderr);
			return 1;
		}
		syscall(SYS_brk, top);
		lengths[op] = now_ns() - start;
	}
	qsort(lengths, BRK_OPS, sizeof(*lengths), ascending);
	printf("%ld\n", lengths[BRK_OPS / 2]);
	return 0;
}

static int attach(const char *function)
{
	size_t size;
	const void *bytes = baseline_bpf__elf_bytes(&size);
	struct bpf_object *object = bpf_object__open_mem(bytes, size, NULL);
	bool floor = strcmp(function, "tracepoints") != 0;
	struct bpf_program *program;

	if (!object)
		return -1;
	bpf_object__for_each_program(program, object) {
		bool for_floor = bpf_program__type(program) ==
				 BPF_PROG_TYPE_TRACING;

		bpf_program__set_autoload(program, for_floor == floor);
		if (floor && for_floor &&
		    bpf_program__set_attach_target(program, 0, function))
			return -1;
	}
	if (bpf_object__load(object))
		return -1;
	bpf_object__for_each_program(program, object)
		if (bpf_program__autoload(program) &&
		    !bpf_program__attach(program))
			return -1;
	return 0;
}

static int start_module(void)
{
	int device = open("/dev/" MS_DEVICE, O_RDWR);

	return device < 0 ? -1 : ioctl(device, MS_START_TIMING);
}

int main(int argc, char **argv)
{
	int status = 1;

	if (argc == 2 && !strcmp(argv[1], "brk"))
		return time_brk();
	if (argc < 3) {
		fputs("Usage: baseline FUNCTION|tracepoints|module COMMAND..., or baseline brk\n",
		      stderr);
		return 2;
	}
	if (strcmp(argv[1], "module") ? attach(argv[1]) : start_module()) {
		perror(argv[1]);
		return 1;
	}
	if (!fork()) {
		execvp(argv[2], argv + 2);
		perror(argv[2]);
		_exit(127);
	}
	wait(&status);
	return status != 0;
}
