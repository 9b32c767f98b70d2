// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/cmd.h"
#include "files/outfile.h"

static const struct {
	const char *name, *summary;
	int (*run)(int argc, char **argv);
} commands[] = {
	{ "doctor", "what this kernel allows, and how to get more",
	  cmd_doctor },
	{ "record", "trace a workload and print its histograms", cmd_record },
	{ "top", "watch the paths live", cmd_top },
	{ "report", "print saved recordings", cmd_report },
	{ "export", "convert a recording to another format", cmd_export },
	{ "merge", "add recordings up", cmd_merge },
	{ "compare", "say what changed between two sets of runs, and why",
	  cmd_compare },
	{ "ab", "record a command on several kernels, and compare them",
	  cmd_ab },
	{ "replay", "play a capture on source trees, and compare them",
	  cmd_replay },
	{ "sweep", "record a command over many address space layouts",
	  cmd_sweep },
	{ "bench", "run a built-in workload", cmd_bench },
	{ "vm", "run a command on another kernel, in QEMU", cmd_vm },
	{ "build", "build a small kernel from a source tree and patches",
	  cmd_build },
	{ "carry",
	  "build a source tree's maple tree and IOVA code into an engine",
	  cmd_carry },
	{ "selftest", "test the loaded engines", cmd_selftest },
	{ "cache", "list and prune what was downloaded and built", cmd_cache },
};

static void usage(FILE *out)
{
	fputs("Usage: maplescope COMMAND [OPTIONS]\n"
	      "       maplescope --version\n\n"
	      "Shows which path each maple tree store took and how long it took, and the\n"
	      "same for the IOVA allocator.\n\n",
	      out);
	for_each_in(command, commands, ARRAY_SIZE(commands))
		fprintf(out, "  %-9s %s\n", command->name, command->summary);
	fputs("\n'maplescope COMMAND --help' has the options and an example.\n",
	      out);
}

static int dispatch(int argc, char **argv)
{
	if (!argc) {
		usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(*argv, "--help") || !strcmp(*argv, "-h") ||
	    !strcmp(*argv, "help")) {
		usage(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(*argv, "--version") || !strcmp(*argv, "-V")) {
		puts("maplescope " VERSION);
		return EXIT_SUCCESS;
	}
	for_each_in(command, commands, ARRAY_SIZE(commands))
		if (!strcmp(*argv, command->name))
			return command->run(argc, argv);
	notice("there is no command '%s'; see 'maplescope --help'", *argv);
	return EXIT_USAGE;
}

/* Commands that save a recording outlive their reader, and end this way later. */
static int end_by_sigpipe(void)
{
	signal(SIGPIPE, SIG_DFL);
	raise(SIGPIPE);
	return 128 + SIGPIPE;
}

int main(int argc, char **argv)
{
	int status, error;

	/* Inherited as ignored, it would turn "| head" into a write error. */
	signal(SIGPIPE, SIG_DFL);
	status = dispatch(argc - 1, argv + 1);
	if (!fflush(stdout) && !ferror(stdout))
		return status;
	error = errno;
	if (stdout_reader_left())
		return status ? status : end_by_sigpipe();
	notice("cannot write to standard output (%s); send it elsewhere",
	       strerror(error));
	return status ? status : EXIT_FAILURE;
}
