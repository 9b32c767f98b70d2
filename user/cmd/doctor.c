// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cmd/cmd.h"
#include "trace/kernel_needs.h"
#include "trace/machine.h"
#include "trace/survey.h"
#include "view/words.h"

static const char help[] =
	"Usage: maplescope doctor [--config FILE]\n"
	"\n"
	"Tries every way of tracing on the running kernel, and says what works, what\n"
	"each probe costs, and how to get more. It also lists the options that the\n"
	"kernel lacks. The status is 1 if nothing can be traced.\n"
	"\n"
	"  --config FILE   only list the options that this kernel configuration lacks,\n"
	"                  with no boot and no privilege; it may be compressed\n"
	"\n"
	"Example:\n"
	"  sudo maplescope doctor\n"
	"  maplescope doctor --config ~/linux/.config\n";

#define OPTIONS_LEAD "options       "

/* Returns whether the options allow any tracing. */
static bool print_lacks(const struct kconfig *config)
{
	size_t count;
	struct kernel_lack *lacks = kernel_lacks(config, NULL, &count);
	bool can_trace = true;

	if (!count) {
		puts(OPTIONS_LEAD "the kernel has all that maplescope needs");
		return true;
	}
	text_wrap(stdout, OPTIONS_LEAD,
		  "the kernel lacks those below. To get them, %s",
		  kernel_lack_remedy());
	for_each_in(lack, lacks, count) {
		text_wrap(stdout, "  - ", "%s: %s", lack->options, lack->cost);
		can_trace &= lack->use != USE_TRACING;
	}
	free(lacks);
	return can_trace;
}

static void print_running_kernels_lacks(void)
{
	struct kconfig config;
	struct error err;

	if (kconfig_read(&config, machine_config_path(), &err))
		text_wrap(
			stdout, OPTIONS_LEAD,
			"not checked: %s; if you have the kernel's configuration, give it with --config",
			err.cause);
	else
		print_lacks(&config);
	kconfig_free(&config);
}

static int examine_config(const char *path)
{
	struct kconfig config;
	struct error err;
	int status;

	if (kconfig_read(&config, path, &err))
		status = error_print(&err);
	else
		status = print_lacks(&config) ? EXIT_SUCCESS : EXIT_FAILURE;
	kconfig_free(&config);
	return status;
}

static void print_result(const struct survey_result *result, bool is_default,
			 enum clock_kind clock)
{
	const char *lead = phrase("  %-12s", result->source), *cost = "";

	if (result->calibrated)
		cost = phrase("; probe cost %" PRIu64 " %s", result->probe_ns,
			      clock_unit(clock));
	if (result->works)
		text_wrap(stdout, lead, "yes%s: %s%s",
			  is_default ? " (the default here)" : "",
			  result->gives, cost);
	else
		text_wrap(stdout, lead, "no: %s; %s", result->why_not.cause,
			  result->why_not.remedy);
}

/* Returns whether any works. */
static bool print_results(const struct survey_result *results, size_t count,
			  enum clock_kind clock)
{
	const char *title = "";
	bool any_works = false, has_default = false;

	for_each_in(result, results, count) {
		bool is_usable = result->works && !result->passed_over;

		if (strcmp(result->title, title) != 0) {
			printf("\n%s\n", result->title);
			has_default = false;
		}
		title = result->title;
		print_result(result, is_usable && !has_default, clock);
		has_default |= is_usable;
		any_works |= result->works;
	}
	return any_works;
}

static bool has_iommu(void)
{
	DIR *folder = opendir("/sys/class/iommu");
	struct dirent *entry;
	bool found = false;

	if (!folder)
		return false;
	while ((entry = readdir(folder)))
		found |= entry->d_name[0] != '.';
	closedir(folder);
	return found;
}

static int examine(const struct recording *host)
{
	struct survey_result *results;
	struct error err;
	size_t count;
	bool works;

	printf("kernel        %s\n", host->kernel.release);
	text_wrap(stdout, "clock         ", "%s: %s%s",
		  clock_names[host->clock], clock_meanings[host->clock],
		  clocksource_text(host));
	text_wrap(
		stdout, "IOMMU         ", "%s",
		has_iommu() ?
			"present" :
			"none, so no device allocates IOVAs; enable one (on Intel, intel_iommu=on), or emulate one with 'maplescope vm --iommu strict'");
	print_running_kernels_lacks();
	fflush(stdout);
	results = survey(&count, &err);
	if (!results)
		return error_print(&err);
	works = print_results(results, count, host->clock);
	free(results);
	return works ? EXIT_SUCCESS : EXIT_FAILURE;
}

int cmd_doctor(int argc, char **argv)
{
	const char *config = NULL;
	const struct option_row rows[] = { { "config", .text = &config }, {} };
	int status = options_parse(argc, argv, rows, OPTIONS_ANYWHERE, help);
	struct recording *host;

	if (status >= 0)
		return status;
	if (optind < argc)
		return usage_error(argv[0], "unexpected argument '%s'",
				   argv[optind]);
	if (config)
		return examine_config(config);
	host = recording_create();
	machine_describe(host);
	status = examine(host);
	recording_destroy(host);
	return status;
}
