// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <sys/personality.h>
#include <unistd.h>

#include "base/parse.h"
#include "base/phrase.h"
#include "base/text.h"
#include "bench/bench.h"
#include "cmd/cmd.h"
#include "files/paths.h"
#include "process/padding.h"

/*
 * If this program's .bss ran past the last page of its .data, it would take a VMA of
 * its own, and change every workload's layout: "brk" would cost twice as much. The
 * linker puts .data1 between the two, so this leaves nearly a page for .bss.
 */
__attribute__((section(".data1"), aligned(EXEC_PAGESIZE),
	       used)) static char room_for_bss = 1;

static const char help[] =
	"Usage: maplescope bench WORKLOAD [OPTIONS]\n\n"
	"Runs a fixed number of operations, and prints their rate. Each workload is\n"
	"listed with what one operation is, and with its options and their defaults.\n\n";

static const struct workload *const families[] = {
	brk_workloads,	 vma_workloads,	  search_workloads,
	block_workloads, stall_workloads, module_workloads
};

#define for_each_workload(each)                                             \
	for (size_t family_ = 0; family_ < ARRAY_SIZE(families); family_++) \
		for (const struct workload *each = families[family_];       \
		     (each)->name; (each)++)

static void print_workload(const struct workload *workload)
{
	const char *options = "";

	for (enum param param = 0; param < NR_PARAMS; param++)
		if (workload->defaults[param])
			phrase_append(&options, " ",
				      phrase(param_is_flag(param) ? "[--%s%s]" :
								    "--%s=%s",
					     param_name(param),
					     workload->defaults[param]));
	text_wrap(stdout, phrase("  %-14s", workload->name), "%s",
		  workload->summary);
	text_wrap(stdout, "                  ", "%s", options);
}

static int print_rest_of_help(void)
{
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

/*
 * In a sweep this program has been padded already, and an engine's tree grows to
 * match. Outside one, PADDING_VARIABLE asks for a layout, unless --padding does.
 */
static int take_layout(struct bench *bench, bool padding_is_given,
		       struct error *err)
{
	const char *const *options = bench->workload->defaults;
	const char *variable = getenv(PADDING_VARIABLE);
	uint64_t received = padding_received(), layout = received;

	if (!options[PARAM_PADDING] && !options[PARAM_ENTRIES])
		return 0;
	if (!received && variable && !padding_is_given &&
	    parse_number(PADDING_VARIABLE, variable, 0, MAX_PADDING, &layout,
			 err))
		return -1;
	if (options[PARAM_ENTRIES])
		bench->value[PARAM_ENTRIES] += layout;
	else if (!received)
		bench->value[PARAM_PADDING] += layout;
	return 0;
}

int cmd_bench(int argc, char **argv)
{
	const char *given[NR_PARAMS] = {};
	struct option_row rows[NR_PARAMS + 1] = {};
	struct bench bench = {};
	struct error err;
	int status;

	for (enum param param = 0; param < NR_PARAMS; param++)
		rows[param] =
			(struct option_row){ param_name(param),
					     .no_value = param_is_flag(param),
					     .text = &given[param] };
	status = options_parse(argc, argv, rows, OPTIONS_ANYWHERE, help);
	if (status >= 0)
		return status == EXIT_SUCCESS ? print_rest_of_help() : status;
	if (argc - optind != 1)
		return usage_error(argv[0], "name one workload");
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
		if (usual &&
		    param_set(&bench, param, given[param] ?: usual, &err))
			return bad_value(&err);
	}
	if (take_layout(&bench, given[PARAM_PADDING], &err))
		return bad_value(&err);
	restart_without_randomisation(argv);
	bench_learn_sizes();
	if (bench_add_vmas(PADDING_AREA, bench.value[PARAM_PADDING], &err) ||
	    bench.workload->run(&bench, &err))
		return error_print(&err);
	return EXIT_SUCCESS;
}
