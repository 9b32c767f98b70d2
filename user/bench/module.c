// SPDX-License-Identifier: GPL-2.0-only
/* Workloads that run inside maplescope.ko, on one engine or on each. */

#include <stdio.h>
#include <string.h>

#include "bench/bench.h"
#include "util/control.h"

static int run_once(const struct bench *bench, const struct control *control,
		    const char *engine, struct error *err)
{
	uint64_t args[MS_NR_ARGS] = {};
	struct ms_result result;

	param_arguments(bench, args);
	if (control_run(control, engine, bench->workload->name, args, &result,
			err))
		return -1;
	if (result.verdict != MS_PASSED)
		return fail(err, "try other options", "%s on engine %s: %s",
			    bench->workload->name, engine, result.message);
	bench_result(bench, engine, result.ops, result.ns);
	for (unsigned int i = 0; i < result.nr_figures; i++)
		printf("  %-24s %llu\n", result.figures[i].name,
		       result.figures[i].value);
	return 0;
}

static int run_in_module(const struct bench *bench, struct error *err)
{
	const char *wanted = bench->text[PARAM_ENGINE];
	struct control control;
	int result =
		control_open(&control, err) ||
				control_check_engine(&control, wanted, err) ?
			-1 :
			0;

	for (size_t i = 0; i < control.nr_engines && !result; i++)
		if (!strcmp(wanted, "all") ||
		    !strcmp(wanted, control.engines[i].name))
			result = run_once(bench, &control,
					  control.engines[i].name, err);
	control_close(&control);
	return result;
}

#define ON_ENGINES(ops) \
	[PARAM_OPS] = (ops), [PARAM_SEED] = "1", [PARAM_ENGINE] = "all"
#define ON_TREES(ops, entries) \
	ON_ENGINES(ops), [PARAM_ENTRIES] = (entries), [PARAM_RCU] = ""

const struct workload module_workloads[] = {
	{ "tree-store",
	  "one store, by --path: exact_fit, append, append_start, append_end, slot_store, two_pivots, node_store, split, rebalance, spanning, store_root or new_root",
	  { ON_TREES("1000", "100"), [PARAM_PATH] = "split" },
	  run_in_module },
	{ "tree-dup",
	  "copy a tree by storing its ranges in order",
	  { ON_TREES("200", "135") },
	  run_in_module },
	{ "tree-brk",
	  "the three stores of growing and shrinking a heap",
	  { ON_TREES("5000", "30") },
	  run_in_module },
	{ "tree-random",
	  "store or erase a random range",
	  { ON_TREES("10000", "1000") },
	  run_in_module },
	{ "iova-map",
	  "map and unmap, as dma_map_benchmark does",
	  { ON_ENGINES("10000"), [PARAM_PAGES] = "64" },
	  run_in_module },
	{},
};
