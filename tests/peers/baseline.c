// SPDX-License-Identifier: GPL-2.0-only
/*
 * baseline FUNCTION COMMAND...: runs a command with the floor on a function, or,
 * for the function "tracepoints", with empty programs on the maple tree's.
 */

#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "baseline.skel.h"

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

int main(int argc, char **argv)
{
	int status = 1;

	if (argc < 3) {
		fputs("Usage: baseline FUNCTION|tracepoints COMMAND...\n",
		      stderr);
		return 2;
	}
	if (attach(argv[1])) {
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
