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

static const char *const gives[NR_SOURCE_KINDS] = {
	[BY_MODULE] = "counts and times every store",
	[BY_BREAKPOINT] =
		"counts every store, and times those of address spaces and most others",
	[BY_TRACEPOINT] =
		"counts stores, but not every exact fit or root store; times only those appends, slot stores and node stores that have an entry event",
	[BY_FENTRY] = "counts and times every call",
	[BY_KPROBE] = "counts and times every call",
};

static void print_trial(const struct trial *trial, bool chosen,
			enum clock_kind clock)
{
	char lead[32], cost[64] = "";

	snprintf(lead, sizeof(lead), "  %-12s", name_of_source[trial->source]);
	if (!trial->works) {
		text_wrap(stdout, lead, "no: %s; %s", trial->why_not.cause,
			  trial->why_not.remedy);
		return;
	}
	if (trial->calibrated)
		snprintf(cost, sizeof(cost), "; probe cost %" PRIu64 " %s",
			 trial->probe_ns, clock_unit(clock));
	text_wrap(stdout, lead, "yes%s: %s%s",
		  chosen ? " (the default here)" : "", gives[trial->source],
		  cost);
}

/* Returns whether any works. */
static bool print_trials(const struct trial *trials, size_t count,
			 enum clock_kind clock)
{
	const char *subject = "", *served = "";

	for (const struct trial *trial = trials; trial < trials + count;
	     trial++) {
		if (strcmp(trial->subject, subject) != 0)
			printf("\n%s\n", trial->subject);
		subject = trial->subject;
		print_trial(trial, strcmp(served, subject) != 0, clock);
		if (trial->works)
			served = subject;
	}
	return *served;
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
	struct trial *trials;
	struct error err;
	size_t count;
	bool works;

	printf("kernel        %s\n", host->kernel.release);
	printf("clock         %s: %s\n", clock_names[host->clock],
	       clock_meanings[host->clock]);
	text_wrap(
		stdout, "IOMMU         ", "%s",
		has_iommu() ?
			"present" :
			"none, so no device allocates IOVAs; enable one (intel_iommu=on), or emulate one with 'maplescope vm --iommu strict'");
	fflush(stdout);
	trials = survey(&count, &err);
	if (!trials)
		return error_print(&err);
	works = print_trials(trials, count, host->clock);
	free(trials);
	return works ? EXIT_SUCCESS : EXIT_FAILURE;
}

int cmd_doctor(int argc, char **argv)
{
	int option = next_option(argc, argv, ":h", only_help), status;
	struct recording *host;

	if (option != -1)
		return help_or_usage(option, help);
	if (optind < argc)
		return usage_error(argv[0], "unexpected argument '%s'",
				   argv[optind]);
	host = recording_create();
	machine_describe(host);
	status = examine(host);
	recording_destroy(host);
	return status;
}
