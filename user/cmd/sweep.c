// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/parse.h"
#include "cmd/cmd.h"
#include "files/folder.h"
#include "files/paths.h"
#include "model/recording_file.h"
#include "model/runs.h"
#include "process/child.h"
#include "process/repeated_input.h"
#include "view/text/layouts.h"

static const char help[] =
	"Usage: maplescope sweep [OPTIONS] -o FOLDER -- COMMAND...\n"
	"\n"
	"Records a command with 0 to N-1 padding VMAs, and shows the cost and the path\n"
	"mix of each layout. 'maplescope bench' pads itself; another command can read\n"
	"MAPLESCOPE_PADDING. 'maplescope compare' takes two such folders.\n"
	"\n"
	"  --layouts N           default 40\n"
	"  -o, --output FOLDER   keeps a recording for each layout\n"
	"  --timing SOURCE, --as-user      as for record\n"
	"\n"
	"Example:\n"
	"  sudo maplescope sweep --layouts 8 -o layouts -- maplescope bench brk\n";

struct plan {
	uint64_t layouts;
	char *folder, *timing, **command;
	char *user; /* record's option, or NULL */
	size_t words;
	struct replay *input;
};

static int record_layout(const struct plan *plan, char *padding, char *file,
			 int input, struct error *err)
{
	char *start[] = { own_path(),	"record",   "--untraced", "--timing",
			  plan->timing, "--layout", padding,	  "-o",
			  file,		plan->user };
	char **argv =
		xcalloc(ARRAY_SIZE(start) + plan->words + 2, sizeof(*argv));
	char **end = mempcpy(argv, start, sizeof(start));
	struct child child = { .input = input,
			       .output = open("/dev/null",
					      O_WRONLY | O_CLOEXEC) };
	int result;

	end -= !plan->user;
	*end++ = "--";
	memcpy(end, plan->command, plan->words * sizeof(*argv));
	result = child_start(&child, argv, err);
	if (!result && child_wait(&child))
		result = fail(err, "see the message above",
			      "the run with %s padding VMAs failed", padding);
	close(child.output);
	free(argv[0]);
	free(argv);
	return result;
}

static int add_layout(const struct plan *plan, unsigned int padding,
		      struct sweep *sweep, enum clock_kind *clock,
		      struct error *err)
{
	char *number = xasprintf("%u", padding),
	     *file = xasprintf("%s/layout-%04u.json", plan->folder, padding);
	bool is_last = padding + 1 == plan->layouts;
	struct recording *rec = NULL;
	int input;

	notice("layout %u of %u", padding + 1, (unsigned int)plan->layouts);
	if (!replay_begin_run(plan->input, is_last, &input, err) &&
	    !record_layout(plan, number, file, input, err) &&
	    !replay_end_run(plan->input, err))
		rec = recording_load(file, err);
	free(number);
	free(file);
	if (!rec)
		return -1;
	sweep_add(sweep, rec);
	*clock = rec->clock;
	recording_destroy(rec);
	return 0;
}

static int run(const struct plan *plan, struct error *err)
{
	enum clock_kind clock = CLOCK_KIND_NATIVE;
	struct sweep sweep = {};
	int result = 0;

	if (folder_make(plan->folder, err))
		return -1;
	if (runs_exist(plan->folder))
		return fail(err, "choose another with -o, or empty it",
			    "%s already holds recordings", plan->folder);
	for (unsigned int padding = 0; padding < plan->layouts && !result;
	     padding++)
		result = add_layout(plan, padding, &sweep, &clock, err);
	if (!result)
		layouts_print(stdout, MARKUP_TEXT, clock, &sweep, NULL);
	free(sweep.layouts);
	return result;
}

int cmd_sweep(int argc, char **argv)
{
	static const struct option longs[] = {
		{ "layouts", required_argument, NULL, 'l' },
		{ "timing", required_argument, NULL, 't' },
		{ "output", required_argument, NULL, 'o' },
		{ "as-user", no_argument, NULL, 'u' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct plan plan = { .layouts = 40, .timing = "auto" };
	struct error err;
	int option, status;

	while ((option = next_option(argc, argv, "+:o:h", longs)) != -1) {
		if (option == '?' || option == 'h')
			return help_or_usage(option, help);
		if (option == 'o')
			plan.folder = optarg;
		else if (option == 'u')
			plan.user = "--as-user";
		else if (option == 't')
			plan.timing = optarg;
		else if (parse_number("--layouts", optarg, 1, 10000,
				      &plan.layouts, &err))
			return bad_value(&err);
	}
	if (!plan.folder || optind == argc)
		return usage_error(argv[0], "give -o and a command");
	plan.command = argv + optind;
	plan.words = argc - optind;
	plan.input = replay_create();
	status = run(&plan, &err) ? error_print(&err) : EXIT_SUCCESS;
	replay_destroy(plan.input);
	return status;
}
