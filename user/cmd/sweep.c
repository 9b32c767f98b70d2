// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "model/recording_file.h"
#include "util/parse.h"
#include "util/script.h"
#include "view/layouts.h"

static const char help[] =
	"Usage: maplescope sweep [--layouts N] [--timing SOURCE] -o FOLDER -- COMMAND...\n"
	"\n"
	"Records a command with 0 to N-1 padding VMAs (default 40), and shows the cost\n"
	"and the path mix of each layout. 'maplescope bench' pads itself; another command\n"
	"can read MAPLESCOPE_PADDING. 'maplescope compare' takes two such folders.\n"
	"\n"
	"Example:\n"
	"  sudo maplescope sweep --layouts 8 -o layouts -- maplescope bench brk\n";

struct plan {
	uint64_t layouts;
	char *folder, *timing, **command;
	size_t words;
};

/* Returns record's status. It says itself what went wrong. */
static int record_layout(const struct plan *plan, char *padding, char *file)
{
	char *start[] = { own_path(),	"record",   "--untraced", "--timing",
			  plan->timing, "--layout", padding,	  "-o",
			  file,		"--" };
	char **argv =
		xcalloc(ARRAY_SIZE(start) + plan->words + 1, sizeof(*argv));
	posix_spawn_file_actions_t actions;
	int status = -1;
	pid_t pid;

	memcpy(mempcpy(argv, start, sizeof(start)), plan->command,
	       plan->words * sizeof(*argv));
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null",
					 O_WRONLY, 0);
	if (!posix_spawn(&pid, argv[0], &actions, NULL, argv, environ))
		waitpid(pid, &status, 0);
	posix_spawn_file_actions_destroy(&actions);
	free(argv[0]);
	free(argv);
	return status;
}

static int add_layout(const struct plan *plan, unsigned int padding,
		      struct sweep *sweep, enum clock_kind *clock,
		      struct error *err)
{
	char *number = xasprintf("%u", padding),
	     *file = xasprintf("%s/layout-%04u.json", plan->folder, padding);
	struct recording *rec = NULL;

	notice("layout %u of %u", padding + 1, (unsigned int)plan->layouts);
	if (record_layout(plan, number, file))
		fail(err, "see the message above",
		     "the run with %u padding VMAs failed", padding);
	else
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

	if (mkdir(plan->folder, 0777) && errno != EEXIST)
		return fail(err, "choose a folder that can be made",
			    "cannot make %s (%s)", plan->folder,
			    strerror(errno));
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
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct plan plan = { .layouts = 40, .timing = "auto" };
	struct error err;
	int option;

	while ((option = next_option(argc, argv, "+:o:h", longs)) != -1) {
		if (option == '?' || option == 'h')
			return help_or_usage(option, help);
		if (option == 'o')
			plan.folder = optarg;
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
	return run(&plan, &err) ? error_print(&err) : EXIT_SUCCESS;
}
