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
	struct baseline_bpf *skeleton = baseline_bpf__open();
	bool floor = strcmp(function, "tracepoints") != 0;
	struct bpf_program *program;

	if (!skeleton)
		return -1;
	bpf_object__for_each_program(program, skeleton->obj) {
		bool for_floor = bpf_program__type(program) ==
				 BPF_PROG_TYPE_TRACING;

		bpf_program__set_autoload(program, for_floor == floor);
		if (floor && for_floor &&
		    bpf_program__set_attach_target(program, 0, function))
			return -1;
	}
	return baseline_bpf__load(skeleton) || baseline_bpf__attach(skeleton);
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
