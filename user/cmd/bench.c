// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <unistd.h>

#include "base/text.h"
#include "bench/bench.h"
#include "cmd/cmd.h"
#include "files/paths.h"

#define FIRST_PARAM 256

static const struct workload *const families[] = { brk_workloads, vma_workloads,
						   block_workloads,
						   stall_workloads,
						   module_workloads };

#define for_each_workload(each)                                             \
	for (size_t family_ = 0; family_ < ARRAY_SIZE(families); family_++) \
		for (const struct workload *each = families[family_];       \
		     (each)->name; (each)++)

static void print_workload(const struct workload *workload)
{
	char lead[32], *options;
	FILE *out = text_stream(&options);

	for (enum param param = 0; param < NR_PARAMS; param++)
		if (workload->defaults[param])
			fprintf(out,
				param_is_flag(param) ? "[--%s%s] " : "--%s=%s ",
				param_name(param), workload->defaults[param]);
	fclose(out);
	options[strlen(options) - 1] = '\0';
	snprintf(lead, sizeof(lead), "  %-14s", workload->name);
	text_wrap(stdout, lead, "%s", workload->summary);
	text_wrap(stdout, "                  ", "%s", options);
	free(options);
}

static int print_help(void)
{
	puts("Usage: maplescope bench WORKLOAD [OPTIONS]\n\n"
	     "Runs a fixed number of operations, and prints their rate. Each workload is\n"
	     "listed with what one operation is, and with its options and their defaults.\n");
	for_each_workload(workload)
		print_workload(workload);
	puts("\n--mode is process or thread. --order is ascending, descending or random.\n"
	     "Workloads with --engine need maplescope.ko; see 'maplescope vm --module'.\n\n"
	     "Example:\n  maplescope record -- maplescope bench mmap --order random --mappings 5000");
	return EXIT_SUCCESS;
}

/* Where the heap falls in the tree decides the paths, so it must not be left to chance. */
static void restart_without_randomisation(char **argv)
{
	int persona = personality(0xffffffff);

	if (persona < 0 || persona & ADDR_NO_RANDOMIZE)
		return;
	/* main() gave us its arguments less the first, which is the program's name. */
	if (personality(persona | ADDR_NO_RANDOMIZE) >= 0)
		execv(own_path(), argv - 1);
	notice("cannot turn address randomisation off, so the paths may differ from run to run");
}

/* Returns -1 to go on, else the exit status. */
static int parse(int argc, char **argv, const char *given[NR_PARAMS])
{
	struct option longs[NR_PARAMS + 2] = { [NR_PARAMS] = only_help[0] };
	int option;

	for (int i = 0; i < NR_PARAMS; i++)
		longs[i] = (struct option){ param_name(i),
					    param_is_flag(i) ?
						    no_argument :
						    required_argument,
					    NULL, FIRST_PARAM + i };
	while ((option = next_option(argc, argv, ":h", longs)) != -1) {
		if (option < FIRST_PARAM)
			return option == 'h' ? print_help() : EXIT_USAGE;
		given[option - FIRST_PARAM] = optarg ? optarg : "yes";
	}
	return argc - optind == 1 ? -1 :
				    usage_error(argv[0], "name one workload");
}

int cmd_bench(int argc, char **argv)
{
	const char *given[NR_PARAMS] = {};
	int status = parse(argc, argv, given);
	struct bench bench = {};
	struct error err;

	if (status >= 0)
		return status;
	for_each_workload(workload)
		if (!strcmp(workload->name, argv[optind]))
			bench.workload = workload;
	if (!bench.workload)
		return usage_error(argv[0], "there is no workload '%s'",
				   argv[optind]);
	for (enum param param = 0; param < NR_PARAMS; param++) {
		const char *usual = bench.workload->defaults[param];

		if (given[param] && !usual)
			return usage_error(argv[0], "%s has no option --%s",
					   argv[optind], param_name(param));
		if (usual && param == PARAM_PADDING && getenv(PADDING_VARIABLE))
			usual = getenv(PADDING_VARIABLE);
		if (usual &&
		    param_set(&bench, param,
			      given[param] ? given[param] : usual, &err))
			return bad_value(&err);
	}
	restart_without_randomisation(argv);
	if (bench_add_vmas(PADDING_AREA, bench.value[PARAM_PADDING], &err) ||
	    bench.workload->run(&bench, &err))
		return error_print(&err);
	return EXIT_SUCCESS;
}
