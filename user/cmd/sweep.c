// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/phrase.h"
#include "cmd/cmd.h"
#include "cmd/repeat.h"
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

static int record_layout(const struct repeat *repeat, unsigned int padding,
			 const char *file, int input, struct error *err)
{
	struct child child = { .input = input,
			       .output = open("/dev/null",
					      O_WRONLY | O_CLOEXEC) };
	AUTO_FREE struct strlist argv = {};
	int status;

	strlist_add(&argv, own_path(), "record", "--untraced", "--layout",
		    phrase("%u", padding));
	repeat_add_arguments(repeat, file, &argv);
	status = child_run(&child, argv.items, err);
	close(child.output);
	if (status > 0)
		return fail(err, "see the message above",
			    "the run with %u padding VMAs failed", padding);
	return status;
}

static int add_layout(const struct repeat *repeat, struct repeated_input *input,
		      unsigned int padding, struct sweep *sweep,
		      enum clock_kind *clock, struct error *err)
{
	const char *file =
		phrase("%s/layout-%04u.json", repeat->folder, padding);
	bool is_last = padding + 1 == repeat->layouts;
	struct recording *rec;
	int fd;

	notice("layout %u of %u", padding + 1, (unsigned int)repeat->layouts);
	if (repeated_input_begin_run(input, is_last, &fd, err) ||
	    record_layout(repeat, padding, file, fd, err) ||
	    repeated_input_end_run(input, err))
		return -1;
	rec = recording_load(file, err);
	if (!rec)
		return -1;
	sweep_add(sweep, rec);
	*clock = rec->clock;
	recording_destroy(rec);
	return 0;
}

static int run(const struct repeat *repeat, struct repeated_input *input,
	       struct error *err)
{
	enum clock_kind clock = CLOCK_KIND_NATIVE;
	struct sweep sweep = {};
	int result = 0;

	if (folder_make(repeat->folder, err))
		return -1;
	if (runs_exist(repeat->folder))
		return fail(err, "choose another with -o, or empty it",
			    "%s already holds recordings", repeat->folder);
	for (unsigned int padding = 0; padding < repeat->layouts && !result;
	     padding++)
		result =
			add_layout(repeat, input, padding, &sweep, &clock, err);
	if (!result)
		layouts_print(stdout, MARKUP_TEXT, clock, &sweep, NULL);
	free(sweep.layouts);
	return result;
}

/* Returns -1 to go on, else the exit status. */
static int parse(int argc, char **argv, struct repeat *repeat)
{
	static const struct option longs[] = {
		{ "layouts", required_argument, NULL, REPEAT_LAYOUTS },
		{ "timing", required_argument, NULL, REPEAT_TIMING },
		{ "output", required_argument, NULL, REPEAT_OUTPUT },
		{ "as-user", no_argument, NULL, REPEAT_AS_USER },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct error err;
	int option;

	while ((option = next_option(argc, argv, "+:o:h", longs)) != -1) {
		if (option == '?' || option == 'h')
			return help_or_usage(option, help);
		if (repeat_set_option(repeat, option, optarg, &err))
			return bad_value(&err);
	}
	if (!repeat->folder || optind == argc)
		return usage_error(argv[0], "give -o and a command");
	repeat->command = argv + optind;
	return -1;
}

int cmd_sweep(int argc, char **argv)
{
	struct repeated_input *input = repeated_input_create();
	struct repeat repeat = { .layouts = 40 };
	int status = parse(argc, argv, &repeat);
	struct error err;

	if (status < 0)
		status = run(&repeat, input, &err) ? error_print(&err) :
						     EXIT_SUCCESS;
	repeated_input_destroy(input);
	strlist_free(&repeat.record_options);
	return status;
}
