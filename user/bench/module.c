// SPDX-License-Identifier: GPL-2.0-only
/* Workloads that run inside maplescope.ko, on one engine or on each. */

#include <stdio.h>
#include <string.h>

#include "bench/bench.h"
#include "bench/replay.h"
#include "module/control.h"
#include "ops/allocators.h"
#include "process/footprint_file.h"

/* Returns whether @result has it. If not, *@value is left alone. */
static bool get_figure(const struct ms_result *result, const char *name,
		       uint64_t *value)
{
	for_each_in(figure, result->figures, result->nr_figures) {
		if (!strcmp(figure->name, name)) {
			*value = figure->value;
			return true;
		}
	}
	return false;
}

static void report_footprint(const char *engine, const struct ms_result *result)
{
	struct footprint_line line = {};

	snprintf(line.engine, sizeof(line.engine), "%s", engine);
	get_figure(result, MS_NODES_ALLOCATED, &line.nodes_allocated);
	if (get_figure(result, MS_LIVE_NODES, &line.live_nodes) &&
	    get_figure(result, MS_LIVE_BYTES, &line.live_bytes) &&
	    get_figure(result, MS_LEAF_SLOTS, &line.leaf_slots) &&
	    get_figure(result, MS_LEAF_SLOTS_USED, &line.leaf_slots_used) &&
	    get_figure(result, MS_HEIGHT, &line.height))
		footprint_file_add(&line);
}

/* What the runs of one command share. */
struct runs {
	const struct bench *bench;
	struct control control;
	struct replay *replay; /* or NULL, for a workload with no capture */
};

/* @allocator is NULL for a workload that uses none. */
static int run_once(const struct runs *runs, const char *engine,
		    const struct allocator *allocator, struct error *err)
{
	const struct bench *bench = runs->bench;
	uint64_t args[MS_NR_ARGS] = {};
	char title[2 * MS_NAME_SIZE];
	struct ms_result result;

	param_arguments(bench, args);
	if (allocator)
		args[MS_ARG_ALLOCATOR] = allocator->module_number;
	if (runs->replay)
		replay_arguments(runs->replay, args);
	if (control_run(&runs->control, engine, bench->workload->name, args,
			&result, err))
		return -1;
	if (result.verdict != MS_PASSED)
		return fail(err, "try other options", "%s on engine %s: %s",
			    bench->workload->name, engine, result.message);
	snprintf(title, sizeof(title), "%s%s%s", engine, allocator ? " " : "",
		 allocator ? allocator->name : "");
	bench_result(bench, title, result.ops, result.ns);
	for (unsigned int i = 0; i < result.nr_figures; i++)
		bench_figure(result.figures[i].name, result.figures[i].value);
	if (runs->replay)
		replay_report(runs->replay, title);
	report_footprint(engine, &result);
	return 0;
}

static bool is_wanted(const struct allocator *allocator, const char *wanted)
{
	if (!strcmp(wanted, "both"))
		return allocator == kernel_allocator ||
		       allocator == candidate_allocator;
	return !strcmp(wanted, "all") || !strcmp(wanted, allocator->name);
}

static int run_on_engine(const struct runs *runs,
			 const struct ms_engine_info *engine, struct error *err)
{
	const struct bench *bench = runs->bench;
	const char *wanted = bench->text[PARAM_ALLOCATOR];

	if (!wanted)
		return run_once(runs, engine->name, NULL, err);
	for_each_allocator(allocator) {
		if (!is_wanted(allocator, wanted))
			continue;
		if (allocator == kernel_allocator &&
		    engine->flags & MS_ENGINE_LACKS_RBTREE) {
			if (!strcmp(wanted, allocator->name) &&
			    !strcmp(bench->text[PARAM_ENGINE], engine->name))
				return fail(
					err,
					"name a carried engine, or another allocator",
					"this kernel was built with --iova, and has no %s allocator",
					allocator->name);
			notice("this kernel was built with --iova, so engine %s has no %s allocator to run",
			       engine->name, allocator->name);
			continue;
		}
		if (!MS_ENGINE_HAS_ALLOCATOR(engine->flags,
					     allocator->module_number))
			return fail(
				err,
				"load the modules that came with this program",
				"engine %s has no %s allocator", engine->name,
				allocator->name);
		if (run_once(runs, engine->name, allocator, err))
			return -1;
	}
	return 0;
}

static int run_on_engines(struct runs *runs, struct error *err)
{
	const char *wanted = runs->bench->text[PARAM_ENGINE];
	struct control *control = &runs->control;
	int result = control_open(control, err);

	if (!result)
		result = control_check_engine(control, wanted, err);
	for_each_in(engine, control->engines, control->nr_engines)
		if (!result &&
		    (!strcmp(wanted, "all") || !strcmp(wanted, engine->name)))
			result = run_on_engine(runs, engine, err);
	control_close(control);
	return result;
}

static int run_in_module(const struct bench *bench, struct error *err)
{
	return run_on_engines(&(struct runs){ .bench = bench }, err);
}

static int run_capture(const struct bench *bench, struct error *err)
{
	struct runs runs = { .bench = bench,
			     .replay = replay_load(bench->text[PARAM_CAPTURE],
						   err) };
	int result = runs.replay ? run_on_engines(&runs, err) : -1;

	replay_destroy(runs.replay);
	return result;
}

/* The options that several workloads share, with their defaults. */
#define ON_ENGINES(ops) \
	[PARAM_OPS] = (ops), [PARAM_SEED] = "1", [PARAM_ENGINE] = "all"
#define ON_TREES(ops, entries) \
	ON_ENGINES(ops), [PARAM_ENTRIES] = (entries), [PARAM_RCU] = ""

#define ON_ALLOCATORS(ops, pages) \
	ON_ENGINES(ops), [PARAM_ALLOCATOR] = "both", [PARAM_PAGES] = (pages)
#define METERED(cache) \
	[PARAM_CACHE] = (cache), [PARAM_FAIL] = "0", [PARAM_LOCK_TIME] = ""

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
	  "each thread maps and unmaps, as in dma_map_benchmark; the rate is of all threads together",
	  { ON_ALLOCATORS("10000", "64"),
	    METERED("on"), [PARAM_THREADS] = "1", [PARAM_LIVE] = "0" },
	  run_in_module },
	{ "iova-contend",
	  "map and unmap, while another CPU keeps taking the lock for 40us",
	  { ON_ALLOCATORS("3000", "64") },
	  run_in_module },
	{ "iova-depth",
	  "free one of the live ranges at random, and allocate one",
	  { ON_ALLOCATORS("1000", "64"),
	    METERED("off"), [PARAM_LIVE] = "8192" },
	  run_in_module },
	{ "iova-worst",
	  "free the highest and the lowest range, and allocate two",
	  { ON_ALLOCATORS("200", "64"), METERED("off"), [PARAM_LIVE] = "8192" },
	  run_in_module },
	{ "iova-misfit",
	  "ask in vain for aligned pages, among misaligned 2-page holes",
	  { ON_ALLOCATORS("20", "2"), [PARAM_LIVE] = "8192",
	    [PARAM_LOCK_TIME] = "" },
	  run_in_module },
	{ "iova-age",
	  "replace a range of up to --pages in a half-full 4 GiB; at the end, fill it until the first failure",
	  { ON_ALLOCATORS("20000", "512"), METERED("off") },
	  run_in_module },
	{ "iova-exhaust",
	  "with the 32-bit space full, try it and then go above it",
	  { ON_ALLOCATORS("10000", "64"), METERED("off") },
	  run_in_module },
	{ "iova-remote",
	  "map here, and unmap --from another cpu or an interrupt",
	  { ON_ALLOCATORS("10000", "1"),
	    METERED("on"), [PARAM_FROM] = "interrupt" },
	  run_in_module },
	{ "iova-memory",
	  "add a live range; it prints the memory that they take",
	  { ON_ALLOCATORS("1", "64"), [PARAM_LIVE] = "262144",
	    [PARAM_DOMAINS] = "1" },
	  run_in_module },
	{ "iova-replay",
	  "an allocation or a free, of those in the file that --capture names",
	  { [PARAM_ENGINE] = "all",
	    [PARAM_ALLOCATOR] = "all",
	    [PARAM_CAPTURE] = "" },
	  run_capture },
	{},
};
