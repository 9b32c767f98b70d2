// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/cmd.h"
#include "cmd/patch_option.h"
#include "cmd/replay_options.h"
#include "cmd/verdict.h"
#include "ops/allocators.h"

#define MOST_RUNS 100

static const char help[] =
	"Usage: maplescope replay FILE... --source TREE... [--patch PATCH...] [OPTIONS]\n"
	"\n"
	"Plays what 'record --capture' kept on each source's own lib/maple_tree.c, in\n"
	"user space and in this machine's time. It needs a C compiler, and no root. Each\n"
	"--source is a side, and the patches make one more from the last. Later sides are\n"
	"compared with the first, for each FILE.\n"
	"\n"
	"IOVA calls are played on the source's own rbtree allocator, and on maplescope's\n"
	"maple and augmented ones. With one side, those two are compared with the rbtree.\n"
	"\n"
	"  --source TREE         a folder, or Debian's: 6.1, 6.12, 6.12.107 or latest\n"
	"  --patch PATCH...      diffs, mails, an mbox or a git format-patch folder\n"
	"  --full                every figure and note, not only what moved most\n"
	"  --format FORMAT       text, csv, markdown or html\n"
	"  --fail-above PERCENT  the status is 1 if a cost is higher by more, and 125\n"
	"                        if that cannot be told, as 'git bisect run' expects\n"
	"  -o, --output FOLDER   keep the runs there, as recordings\n"
	"  --runs N              of each side: by default 10, down to 3 for a long FILE\n"
	"  --only stores|calls   of a FILE that has both stores and IOVA calls\n"
	"  --allocator NAME      only this IOVA allocator: rbtree, maple or augmented\n"
	"  --validate            first run the tree's own validation, under sanitizers\n"
	"  --include HEADER      definitions that a source needs and the shim lacks\n"
	"\n"
	"A source that crashes, hangs or ends with wrong contents gives status 1.\n"
	"\n"
	"Example:\n"
	"  maplescope replay gcc.capture --source latest --patch my.patch\n";

static int check_request(const char *command,
			 const struct replay_options *options)
{
	const struct source_request *sources = &options->sources;

	if (!options->captures.count)
		return usage_error(
			command,
			"give a capture, which 'maplescope record --capture FILE' makes");
	if (!sources->trees.count)
		return usage_error(
			command,
			"give a source tree, such as --source latest or --source ~/linux");
	if (options->verdict.threshold >= 0 && sources->trees.count == 1 &&
	    !sources->patches.count)
		return usage_error(
			command,
			"--fail-above needs two sides: give another --source, or a --patch");
	return -1;
}

int replay_options_parse(int argc, char **argv, struct replay_options *options)
{
	static const char *const parts[] = {
		[ONLY_STORES] = "stores", [ONLY_CALLS] = "calls"
	};
	struct source_request *sources = &options->sources;
	const struct option_row rows[] = {
		{ "source", .list = &sources->trees },
		{ "patch", .list = &sources->patches },
		{ "include", .list = &sources->headers },
		{ "only", .choices = CHOICES(parts), .choice = &options->only },
		{ "allocator", .choices = allocator_choices(),
		  .choice = &options->allocator },
		{ "validate", .flag = &sources->validates },
		{ "format", 'f', .choices = verdict_formats,
		  .choice = &options->verdict.format },
		{ "full", .flag = &options->verdict.full },
		{ "fail-above", .percent = &options->verdict.threshold },
		{ "output", 'o', .text = &options->folder },
		{ "runs", .number = &options->runs, .min = STEADY_RUNS,
		  .max = MOST_RUNS },
		{},
	};
	int status;

	*options = (struct replay_options){ .verdict.threshold = -1,
					    .only = -1,
					    .allocator = -1 };
	status = options_parse(argc, argv, rows, OPTIONS_ANYWHERE, help);
	if (status >= 0)
		return status;
	/* The shell makes several words of --patch *.patch. */
	for_each_in(operand, argv + optind, argc - optind)
		strlist_add(sources->patches.count &&
					    is_named_like_a_patch(*operand) ?
				    &sources->patches :
				    &options->captures,
			    *operand);
	return check_request(argv[0], options);
}

void replay_options_free(struct replay_options *options)
{
	strlist_free(&options->captures);
	strlist_free(&options->sources.trees);
	strlist_free(&options->sources.patches);
	strlist_free(&options->sources.headers);
}
