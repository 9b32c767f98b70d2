// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "cmd/cmd.h"
#include "module/control.h"

static const char help[] =
	"Usage: maplescope selftest [OPTIONS] [TEST...]\n"
	"\n"
	"Tests the loaded engines, and prints KTAP. The status is 1 if any fails.\n"
	"TEST is a name or a pattern, such as 'rcu_*'. Without one, all are run.\n"
	"\n"
	"  --engine NAME   only this engine\n"
	"  --seed N        for the random tests; default 1\n"
	"  --ops N         operations in each random IOVA test; default 100000\n"
	"\n"
	"Example:\n"
	"  maplescope vm --kernel latest --module -- maplescope selftest --engine v6_12\n";

struct plan {
	struct control control;
	const char *engine;
	uint64_t args[MS_NR_ARGS];
	struct ms_test_info *tests;
	size_t nr_tests;
};

static int choose_tests(struct plan *plan, char **patterns, struct error *err)
{
	struct ms_test_info test = {};

	for (; !ioctl(plan->control.fd, MS_GET_TEST, &test); test.index++) {
		bool wanted = !*patterns;

		for (char **pattern = patterns; *pattern; pattern++)
			wanted |= !fnmatch(*pattern, test.name, 0);
		if (wanted)
			*APPEND(plan->tests, plan->nr_tests) = test;
	}
	for (; *patterns; patterns++) {
		bool found = false;

		for (size_t i = 0; i < plan->nr_tests; i++)
			found |= !fnmatch(*patterns, plan->tests[i].name, 0);
		if (!found)
			return fail(err,
				    "run it without one to see their names",
				    "there is no test '%s'", *patterns);
	}
	return 0;
}

static bool run_test(const struct plan *plan, const char *engine, size_t index)
{
	const char *name = plan->tests[index].name;
	struct ms_result result = { .verdict = MS_FAILED };
	struct error err;

	fflush(stdout);
	if (control_run(&plan->control, engine, name, plan->args, &result,
			&err))
		printf("  # %s: %s; %s\n", name, err.cause, err.remedy);
	else if (result.verdict == MS_FAILED)
		printf("  # %s: %s\n", name, result.message);
	for (unsigned int i = 0; i < result.nr_figures; i++)
		printf("  # %s: %s %llu\n", name, result.figures[i].name,
		       result.figures[i].value);
	printf("  %s %zu %s", result.verdict == MS_FAILED ? "not ok" : "ok",
	       index + 1, name);
	if (result.verdict == MS_SKIPPED)
		printf(" # SKIP %s", result.message);
	putchar('\n');
	return result.verdict != MS_FAILED;
}

static int run_plan(const struct plan *plan)
{
	bool all = !strcmp(plan->engine, "all");
	int status = EXIT_SUCCESS, number = 0;

	printf("KTAP version 1\n1..%zu\n", all ? plan->control.nr_engines : 1);
	for_each_in(engine, plan->control.engines, plan->control.nr_engines) {
		bool passed = true;

		if (!all && strcmp(plan->engine, engine->name) != 0)
			continue;
		printf("  KTAP version 1\n  # Subtest: %s\n  # %s\n  1..%zu\n",
		       engine->name, engine->source, plan->nr_tests);
		for (size_t test = 0; test < plan->nr_tests; test++)
			passed &= run_test(plan, engine->name, test);
		printf("%s %d %s\n", passed ? "ok" : "not ok", ++number,
		       engine->name);
		if (!passed)
			status = EXIT_FAILURE;
	}
	return status;
}

int cmd_selftest(int argc, char **argv)
{
	struct plan plan = {
		.engine = "all",
		.args = { [MS_ARG_OPS] = 100000, [MS_ARG_SEED] = 1 }
	};
	const struct option_row rows[] = {
		{ "engine", .text = &plan.engine },
		{ "seed", .number = &plan.args[MS_ARG_SEED],
		  .max = UINT64_MAX },
		{ "ops", .number = &plan.args[MS_ARG_OPS], .min = 1000,
		  .max = UINT32_MAX },
		{},
	};
	int status = options_parse(argc, argv, rows, OPTIONS_ANYWHERE, help);
	struct error err;

	if (status >= 0)
		return status;
	if (control_open(&plan.control, &err) ||
	    control_check_engine(&plan.control, plan.engine, &err) ||
	    choose_tests(&plan, argv + optind, &err))
		status = error_print(&err);
	else
		status = run_plan(&plan);
	control_close(&plan.control);
	free(plan.tests);
	return status;
}
