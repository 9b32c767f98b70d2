// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/phrase.h"
#include "base/text.h"
#include "cmd/ab_folder.h"
#include "cmd/ab_inputs.h"
#include "cmd/ab_progress.h"
#include "cmd/ab_sides.h"
#include "cmd/arch_option.h"
#include "cmd/cmd.h"
#include "cmd/patch_option.h"
#include "cmd/record_options.h"
#include "files/folder.h"
#include "files/paths.h"
#include "process/child.h"
#include "process/script.h"
#include "process/supervisor.h"

#define LOG_LINES_SHOWN 25

static const char help[] =
	"Usage: maplescope ab --kernel A --kernel B... [OPTIONS] -- COMMAND...\n"
	"       maplescope ab --source TREE --patch PATCH... [OPTIONS] -- COMMAND...\n"
	"\n"
	"Records a command on each kernel in turn, a fresh guest for each run, and\n"
	"compares the later kernels with the first. Each run is also made once untraced.\n"
	"After an interruption, the same command line carries on, unless the workload's\n"
	"files, a kernel, an engine or maplescope has changed.\n"
	"\n"
	"  --kernel KERNEL       as for 'maplescope vm'\n"
	"  --source TREE         a kernel that 'maplescope build' makes from this tree\n"
	"  --patch PATCH...      one more kernel: the last --source, with these\n"
	"  --cc COMPILER, --config FRAGMENT                      as for build\n"
	"  --runs N              default 8; 3 with --icount; 1 with --layouts\n"
	"  --layouts N           each run is a sweep of 0 to N-1 padding VMAs\n"
	"  --rate REGEX          compare the operations a second that the command prints:\n"
	"                        the pattern's first group, as for record\n"
	"  -o, --output FOLDER   keeps each kernel's recordings; default ab-1\n"
	"  --icount, --iommu MODE, --module, --timeout TIME      as for vm\n"
	"  --arch arm64, --packages A,B                          likewise\n"
	"  --timing SOURCE, --op NAME, --sampling TIME           as for record\n"
	"  --full, --format FORMAT, --fail-above PERCENT         as for compare\n"
	"\n"
	"A benchmark that runs for a fixed time needs --rate. For will-it-scale:\n"
	"  maplescope ab --kernel 7.0 --kernel 7.1 --rate 'average:(\\d+)' -- \\\n"
	"      ./brk1_processes -t 1 -s 5\n"
	"\n"
	"Example:\n"
	"  maplescope ab --kernel 7.0 --kernel 7.1 --icount -- maplescope bench brk\n"
	"  maplescope ab --source ~/linux --patch my.patch --icount -- python3 -c pass\n";

struct ab {
	const char *output;
	char **command;
	struct ab_sides sides;
	/* As typed. Those commands parse them. */
	struct strlist vm_options, record_options, compare_options;
	uint64_t runs, layouts;
	bool icount, module, has_threshold;

	struct ab_folder folder;
	struct progress *progress;
	/* Holds a run until it is whole: a guest can write only below ".". */
	const char *draft;
	/* Of a script that has failed, and has said why. */
	int script_status;
};

static uint64_t usual_runs(const struct ab *ab)
{
	if (ab->layouts)
		return 1;
	return ab->icount ? 3 : 8;
}

/* Returns -1 to go on, else the exit status. */
static int parse(int argc, char **argv, struct ab *ab)
{
	static const char *const formats[] = { "text", "csv", "markdown",
					       "html" };
	uint32_t ops = 0;
	double percent;
	const struct option_row rows[] = {
		{ "kernel", .then = ab_sides_add, .context = &ab->sides },
		{ "source", .then = ab_sides_add, .context = &ab->sides },
		{ "patch", .list = &ab->sides.build.patches,
		  .then = take_more_named_like_patches, .context = argv },
		{ "cc", .text = &ab->sides.build.compiler },
		{ "config", .list = &ab->sides.build.fragments },
		{ "runs", .number = &ab->runs, .min = 1, .max = MAX_REPEATS },
		{ "layouts", .number = &ab->layouts, .min = 1,
		  .max = MAX_REPEATS },
		{ "output", 'o', .text = &ab->output },
		{ "icount", .pass_on = &ab->vm_options, .flag = &ab->icount },
		{ "arch", .pass_on = &ab->vm_options,
		  .text = &ab->sides.build.arch,
		  .choices = CHOICES(arch_names) },
		{ "packages", .pass_on = &ab->vm_options },
		{ "iommu", .pass_on = &ab->vm_options },
		{ "module", .pass_on = &ab->vm_options, .flag = &ab->module },
		{ "timeout", .pass_on = &ab->vm_options },
		{ "timing", .pass_on = &ab->record_options },
		{ "sampling", .pass_on = &ab->record_options },
		{ "rate", .pass_on = &ab->record_options,
		  .then = check_rate_pattern },
		{ "op", .pass_on = &ab->record_options, .then = add_operations,
		  .context = &ops },
		{ "full", .pass_on = &ab->compare_options, .no_value = true },
		/* Checked now, as "compare" would refuse them only after all the boots. */
		{ "format", .pass_on = &ab->compare_options,
		  .choices = CHOICES(formats) },
		{ "fail-above", .pass_on = &ab->compare_options,
		  .percent = &percent, .given = &ab->has_threshold },
		{},
	};
	int status = options_parse(argc, argv, rows, OPTIONS_FIRST, help);
	struct error err;

	if (status >= 0)
		return status;
	if (ab_sides_lack_a_source(&ab->sides))
		return usage_error(
			argv[0],
			"--patch, --cc and --config need a --source to build");
	if (ab_sides_count(&ab->sides) < 2 || optind == argc)
		return usage_error(
			argv[0],
			"give --kernel at least twice, or --source and --patch, and a command");
	if (ab->output && folder_make(ab->output, &err))
		return bad_value(&err);
	ab->command = argv + optind;
	ab->runs = ab->runs ?: usual_runs(ab);
	return -1;
}

/* Adds the lines of scripts/digests, which says what each @list has. */
static int add_digests(struct ab *ab, const char *list, struct strlist *lines,
		       struct error *err)
{
	const struct script_option options[] = {
		{ "LIST", list },
		{ "ARCH", ab->sides.build.arch },
		{ "MODULE", SCRIPT_FLAG(ab->module) },
		{},
	};
	const char *output;
	int status = script_read("digests", options, ab->sides.kernels.items,
				 &output, err);

	if (status > 0)
		ab->script_status = status;
	if (status)
		return -1;
	strlist_split(lines, output, "\n");
	return 0;
}

static int list_inputs(struct ab *ab, struct strlist *inputs, struct error *err)
{
	return add_digests(ab, "inputs", inputs, err) ?:
		       inputs_add_files(inputs, ab->command, err);
}

/* A line for each kernel, and for each word that decides what a run does. */
static int describe_plan(struct ab *ab, struct error *err)
{
	AUTO_FREE struct strlist images = {}, words = {};
	const char *plan = "";

	if (add_digests(ab, "images", &images, err))
		return -1;
	for (size_t i = 0; i < MIN(images.count, ab->sides.labels.count); i++)
		plan = phrase("%s%s %s\n", plan, ab->sides.labels.items[i],
			      images.items[i]);
	strlist_extend(&words, ab->vm_options.items);
	strlist_extend(&words, ab->record_options.items);
	strlist_add(&words, phrase("%" PRIu64, ab->layouts));
	strlist_extend(&words, ab->command);
	/* With their lengths, the words need no quoting to be told apart. */
	for_each_in(word, words.items, words.count)
		plan = phrase("%s%zu %s\n", plan, strlen(*word), *word);
	ab->folder.plan = plan;
	return 0;
}

/* Terminals also obey control characters beyond ASCII, which text_escape() knows. */
static void show_inertly(char *line, size_t length)
{
	size_t kept = 0;

	for_each_in(c, line, length)
		if (*c != '\r' && *c != '\n')
			line[kept++] =
				iscntrl((unsigned char)*c) && *c != '\t' ? '?' :
									   *c;
	line[kept] = '\0';
	for (const char *field; (field = strsep(&line, "\t"));) {
		char *inert = text_escape(field);

		fprintf(stderr, "%s%c", inert, line ? '\t' : '\n');
		free(inert);
	}
}

static void show_end_of_log(FILE *log)
{
	long lines_left = 0;
	char *line = NULL;
	size_t size = 0;

	rewind(log);
	while (getline(&line, &size, log) > 0)
		lines_left++;
	rewind(log);
	for (ssize_t length; (length = getline(&line, &size, log)) > 0;)
		if (lines_left-- <= LOG_LINES_SHOWN)
			show_inertly(line, length);
	free(line);
}

static int record_in_guest(const struct ab *ab, size_t side, FILE *log,
			   struct error *err)
{
	const char *kernel = ab->sides.kernels.items[side];
	struct child child = { .output = fileno(log),
			       .errors = fileno(log),
			       .ends_with_parent = true };
	AUTO_FREE struct strlist argv = {};
	int status;

	strlist_add(&argv, own_path(), "vm", "--kernel", kernel);
	strlist_extend(&argv, ab->vm_options.items);
	strlist_add(&argv, "--", "maplescope");
	if (ab->layouts)
		strlist_add(&argv, "sweep", "--layouts",
			    phrase("%" PRIu64, ab->layouts), "-o", ab->draft);
	else
		strlist_add(&argv, "record", "--untraced", "-o",
			    phrase("%s/run.json", ab->draft));
	strlist_extend(&argv, ab->record_options.items);
	strlist_add(&argv, "--");
	strlist_extend(&argv, ab->command);
	status = progress_run_guest(ab->progress, side, ab->draft, &child,
				    argv.items, err);
	if (status <= 0)
		return status;
	show_end_of_log(log);
	return fail(err, "mend that, and the same command line carries on",
		    "the run on %s failed", ab->sides.titles.items[side]);
}

/* After a run that began at @start, and before it is kept. */
static int check_inputs(struct ab *ab, struct timespec start, struct error *err)
{
	AUTO_FREE struct strlist now = {};
	const char *changed;

	/* The first run shows which of the files that the command names are output. */
	if (!ab_folder_has_runs(&ab->folder))
		inputs_drop_written(&ab->folder.inputs, ab->command, start);
	if (list_inputs(ab, &now, err))
		return -1;
	changed = inputs_changed(&ab->folder.inputs, &now);
	if (!*changed)
		return 0;
	return fail(
		err,
		"put it back and the same command line carries on, or start again in a new folder",
		"the last run is not kept, as this changed meanwhile: %s",
		changed);
}

static int make_run(struct ab *ab, size_t side, unsigned int number,
		    struct error *err)
{
	const char *label = ab->sides.labels.items[side],
		   *log_path = phrase("%s/log", ab->draft);
	const char *name =
		phrase("run %u of %" PRIu64 " on %s", number, ab->runs, label);
	struct stat new_log;
	FILE *log;
	int result;

	if (ab_folder_has_run(&ab->folder, label, number)) {
		notice("%s is already there", name);
		return 0;
	}
	/* Later rounds go as the first did, unless they are sweeps, which are long. */
	progress_name_run(ab->progress, name, number == 1 || ab->layouts);
	log = fopen(log_path, "w+xe");
	if (!log)
		return cannot_write(log_path, err);
	/* Its time is the run's start, by the clock that stamps the files here. */
	fstat(fileno(log), &new_log);
	result = record_in_guest(ab, side, log, err);
	fclose(log);
	if (result || ab_folder_refuse_links(&ab->folder, err) ||
	    check_inputs(ab, new_log.st_mtim, err))
		return -1;
	return ab_folder_keep_run(&ab->folder, label, number, ab->draft, err);
}

static void plan_missing_runs(struct ab *ab)
{
	ab->progress = progress_create(ab->sides.kernels.count, ab->layouts);
	for (size_t side = 0; side < ab->sides.kernels.count; side++)
		for (unsigned int number = 1; number <= ab->runs; number++)
			if (!ab_folder_has_run(&ab->folder,
					       ab->sides.labels.items[side],
					       number))
				progress_plan_run(ab->progress, side);
}

static int build_kernels(struct ab *ab, struct error *err)
{
	int status = ab_sides_build(&ab->sides, err);

	if (status > 0)
		ab->script_status = status;
	return status ? -1 : 0;
}

static int make_runs(struct ab *ab, struct error *err)
{
	size_t sides = ab_sides_count(&ab->sides);

	ab->draft = phrase(".maplescope-ab.%" PRIx64, now_ns());
	/* No guest may read our input, or take over our terminal. */
	if (!freopen("/dev/null", "r", stdin) || supervisor_start(ab->draft))
		return cannot_start("ab", err);
	if (build_kernels(ab, err) || describe_plan(ab, err) ||
	    list_inputs(ab, &ab->folder.inputs, err) ||
	    ab_folder_open(&ab->folder, ab->output, err))
		return -1;
	if (mkdir(ab->draft, 0700))
		return fail(err, "change to one of your own",
			    "cannot write to the current folder");
	plan_missing_runs(ab);
	for (unsigned int number = 1; number <= ab->runs; number++) {
		/* Every other round runs backwards, so that a drift favours no kernel. */
		bool backwards = number % 2 == 0;

		for (size_t turn = 0; turn < sides; turn++)
			if (make_run(ab, backwards ? sides - 1 - turn : turn,
				     number, err))
				return -1;
	}
	rmdir(ab->draft);
	return ab_folder_finish(&ab->folder, err);
}

static int compare_with_first(const struct ab *ab, size_t side)
{
	AUTO_FREE struct strlist argv = {};
	struct error err;
	int status;

	strlist_add(&argv, own_path(), "compare");
	strlist_extend(&argv, ab->compare_options.items);
	/* The release of a kernel that was built here ends in a digest, which tells a reader nothing. */
	if (ab->sides.build.source)
		strlist_add(&argv, "--base-name", ab->sides.titles.items[0],
			    "--new-name", ab->sides.titles.items[side]);
	strlist_add(&argv,
		    phrase("%s/%s", ab->folder.path, ab->sides.labels.items[0]),
		    phrase("%s/%s", ab->folder.path,
			   ab->sides.labels.items[side]));
	status = child_run(&(struct child){}, argv.items, &err);
	return status < 0 ? error_print(&err) : status;
}

static int run(struct ab *ab)
{
	struct error err;
	int status = EXIT_SUCCESS;

	if (make_runs(ab, &err)) {
		status = ab->script_status ?: error_print(&err);
		/* Until there is a comparison, a failure is no sign of a regression. */
		return status == EXIT_FAILURE && ab->has_threshold ?
			       EXIT_CANNOT_TELL :
			       status;
	}
	notice("the recordings are in %s", ab->folder.path);
	for (size_t side = 1; side < ab->sides.kernels.count; side++) {
		int verdict;

		if (side > 1)
			putchar('\n');
		fflush(stdout);
		verdict = compare_with_first(ab, side);
		/* A regression in one kernel outweighs a doubt about another. */
		if (verdict && status != EXIT_FAILURE)
			status = verdict;
	}
	return status;
}

int cmd_ab(int argc, char **argv)
{
	struct ab ab = {};
	int status = parse(argc, argv, &ab);

	if (status < 0)
		status = run(&ab);
	progress_destroy(ab.progress);
	strlist_free(&ab.record_options);
	ab_sides_free(&ab.sides);
	strlist_free(&ab.vm_options);
	strlist_free(&ab.compare_options);
	strlist_free(&ab.folder.inputs);
	return status;
}
