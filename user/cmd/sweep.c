// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/phrase.h"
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

struct request {
	const char *folder;
	uint64_t layouts;
	char **record_options; /* as typed, for "record" to check */
	char **command;
};

static int record_layout(const struct request *request, unsigned int padding,
			 const char *file, int input, struct error *err)
{
	struct child child = { .input = input,
			       .output = open("/dev/null",
					      O_WRONLY | O_CLOEXEC) };
	AUTO_FREE struct strlist argv = {};
	int status;

	strlist_add(&argv, own_path(), "record", "--untraced", "--layout",
		    phrase("%u", padding), "-o", file);
	strlist_extend(&argv, request->record_options);
	strlist_add(&argv, "--");
	strlist_extend(&argv, request->command);
	status = child_run(&child, argv.items, err);
	close(child.output);
	if (status > 0)
		return fail(err, "see the message above",
			    "the run with %u padding VMAs failed", padding);
	return status;
}

static int add_layout(const struct request *request,
		      struct repeated_input *input, unsigned int padding,
		      struct sweep *sweep, enum clock_kind *clock,
		      struct error *err)
{
	const char *file =
		phrase("%s/layout-%04u.json", request->folder, padding);
	bool is_last = padding + 1 == request->layouts;
	struct recording *rec;
	int fd;

	notice("layout %u of %u", padding + 1, (unsigned int)request->layouts);
	if (repeated_input_begin_run(input, is_last, &fd, err) ||
	    record_layout(request, padding, file, fd, err) ||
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

static int run(const struct request *request, struct error *err)
{
	struct repeated_input *input;
	enum clock_kind clock = CLOCK_KIND_NATIVE;
	struct sweep sweep = {};
	int result = 0;

	if (folder_make(request->folder, err))
		return -1;
	if (runs_exist(request->folder))
		return fail(err, "choose another with -o, or empty it",
			    "%s already holds recordings", request->folder);
	input = repeated_input_create();
	for (unsigned int padding = 0; padding < request->layouts && !result;
	     padding++)
		result = add_layout(request, input, padding, &sweep, &clock,
				    err);
	if (!result)
		layouts_print(stdout, MARKUP_TEXT, clock, &sweep, NULL);
	repeated_input_destroy(input);
	free(sweep.layouts);
	return result;
}

int cmd_sweep(int argc, char **argv)
{
	AUTO_FREE struct strlist passed_on = {};
	struct request request = { .layouts = 40 };
	const struct option_row rows[] = {
		{ "layouts", .number = &request.layouts, .min = 1,
		  .max = MAX_REPEATS },
		{ "output", 'o', .text = &request.folder },
		{ "timing", .pass_on = &passed_on },
		{ "as-user", .no_value = true, .pass_on = &passed_on },
		{},
	};
	int status = options_parse(argc, argv, rows, OPTIONS_FIRST, help);
	struct error err;

	if (status >= 0)
		return status;
	if (!request.folder || optind == argc)
		return usage_error(argv[0], "give -o and a command");
	request.record_options = passed_on.items;
	request.command = argv + optind;
	return run(&request, &err) ? error_print(&err) : EXIT_SUCCESS;
}
