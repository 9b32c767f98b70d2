// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cmd/batch.h"
#include "cmd/cmd.h"
#include "cmd/stage.h"
#include "view/text/layouts.h"

static const char help[] =
	"Usage: maplescope sweep [OPTIONS] -o FOLDER -- COMMAND...\n"
	"\n"
	"Records a command with 0 to N-1 padding VMAs, and shows the cost and the path\n"
	"mix of each layout. Any program is padded, with no change to it. For\n"
	"'maplescope bench tree-*', the padding is more entries in the engine's tree.\n"
	"Each layout is run twice: first all of them untraced, and then all traced.\n"
	"'maplescope compare' takes two such folders.\n"
	"\n"
	"  --layouts N           default 40\n"
	"  -o, --output FOLDER   keeps a recording for each layout\n"
	"  --rate REGEX, --timing SOURCE, --op NAME      as for record\n"
	"  --sampling TIME, --as-user                    as for record\n"
	"\n"
	"Example:\n"
	"  sudo maplescope sweep --layouts 8 -o layouts -- maplescope bench brk\n";

/* Returns the exit status. */
static int layout_failed(unsigned int padding)
{
	notice("the run with %u padding VMAs failed; see the message above",
	       padding);
	return EXIT_FAILURE;
}

static void print_sweep(struct run_summaries *runs, enum clock_kind clock)
{
	struct sweep sweep = sweep_make_alone(runs);

	print_paragraph(stdout, MARKUP_TEXT, "%s",
			sweep_finding(&sweep, clock));
	putchar('\n');
	layouts_print(stdout, MARKUP_TEXT, clock, &sweep, NULL);
	free(sweep.layouts);
}

/* Returns the exit status. A run whose command has failed is saved too. */
static int record_layouts(struct batch *batch, struct run_summaries *runs)
{
	const struct run *run = NULL;
	struct error err;

	for (unsigned int padding = 0; padding < batch->count; padding++) {
		if (batch_is_interrupted(batch))
			return EXIT_FAILURE;
		if (!stages_are_watched())
			notice("layout %u of %u", padding + 1, batch->count);
		if (batch_run(batch, &run, &err) ||
		    (run->ending != ENDED_BY_SIGNAL &&
		     batch_save(batch, &err))) {
			error_print(&err);
			return layout_failed(padding);
		}
		if (run->ending == ENDED_BY_SIGNAL)
			return EXIT_FAILURE;
		if (run->status)
			return layout_failed(padding);
		*APPEND(runs->runs, runs->count) =
			run_summarise(run->rec, (struct store_choice){});
		if (run->is_last)
			print_sweep(runs, run->rec->clock);
	}
	return EXIT_SUCCESS;
}

static int run_sweep(struct record_options *options, unsigned int layouts)
{
	struct batch batch = { .options = options,
			       .count = layouts,
			       .is_sweep = true };
	struct run_summaries runs = {};
	struct error err;
	int status;

	options->command_output = open("/dev/null", O_WRONLY | O_CLOEXEC);
	status = batch_open(&batch, &err) ? error_print(&err) :
					    record_layouts(&batch, &runs);
	close(options->command_output);
	free(runs.runs);
	batch_close(&batch, !status);
	return status;
}

static bool includes_swept_operation(uint32_t ops)
{
	for (size_t row = 0; operations[row]; row++)
		if (operations[row] == swept_operation && ops >> row & 1)
			return true;
	return !ops;
}

int cmd_sweep(int argc, char **argv)
{
	/* The command line of "record" that makes such runs */
	AUTO_FREE struct strlist record = {};
	const char *folder = NULL;
	uint64_t layouts = 40;
	uint32_t ops = 0;
	const struct option_row rows[] = {
		{ "layouts", .number = &layouts, .min = 1, .max = MAX_REPEATS },
		{ "output", 'o', .text = &folder },
		{ "op", .then = add_operations, .context = &ops },
		{ "rate", .pass_on = &record },
		{ "timing", .pass_on = &record },
		{ "sampling", .pass_on = &record },
		{ "as-user", .no_value = true, .pass_on = &record },
		{},
	};
	struct record_options options;
	int status;

	strlist_add(&record, argv[0], "--untraced");
	status = options_parse(argc, argv, rows, OPTIONS_FIRST, help);
	if (status >= 0)
		return status;
	if (!folder || optind == argc)
		return usage_error(argv[0], "give -o and a command");
	if (!includes_swept_operation(ops))
		return usage_error(
			argv[0],
			"a sweep shows the paths of %ss, so add --op %s",
			swept_operation->name, swept_operation->name);
	strlist_add(&record, "--");
	strlist_extend(&record, argv + optind);
	/* This makes getopt_long() start afresh. */
	optind = 0;
	status = record_options_parse((int)record.count, record.items, help,
				      &options);
	if (status >= 0)
		return status;
	options.output = folder;
	options.trace.ops = ops;
	return run_sweep(&options, layouts);
}
