// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "cmd/cmd.h"
#include "trace/machine.h"
#include "trace/survey.h"
#include "view/words.h"

static const char help[] =
	"Usage: maplescope doctor\n"
	"\n"
	"Tries every way of tracing on the running kernel, and says what works, what\n"
	"each probe costs, and how to get more. The status is 1 if nothing works.\n"
	"\n"
	"Example:\n"
	"  sudo maplescope doctor\n";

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
			"none, so no device allocates IOVAs; enable one (intel_iommu=on), or emulate one with 'maplescope vm --iommu strict'");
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
	int status =
		options_parse(argc, argv, NO_OPTIONS, OPTIONS_ANYWHERE, help);
	struct recording *host;

	if (status >= 0)
		return status;
	if (optind < argc)
		return usage_error(argv[0], "unexpected argument '%s'",
				   argv[optind]);
	host = recording_create();
	machine_describe(host);
	status = examine(host);
	recording_destroy(host);
	return status;
}
