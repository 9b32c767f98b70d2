// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/cpu_time.h"
#include "base/phrase.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "cmd/unequal_work.h"
#include "cmd/verdict.h"
#include "files/outfile.h"
#include "model/runs.h"

static const char help[] =
	"Usage: maplescope compare [OPTIONS] BASE NEW\n"
	"       maplescope compare [OPTIONS] --engines A,B | --allocators [A,B] RUNS\n"
	"\n"
	"Says whether the workload got slower, if the maple tree did it, and which part.\n"
	"Each operand is a recording or a folder of them, one for each run. Figures that\n"
	"repeat need 3 runs a side, and others about 8.\n"
	"\n"
	"  --full                every figure and note, not only what moved most\n"
	"  --format FORMAT       text, csv, markdown or html\n"
	"  -o, --output FILE     instead of standard output\n"
	"  --base-name NAME, --new-name NAME\n"
	"                        what the verdict calls each side, if not its kernel\n"
	"  --engines A,B         engine A is the base and B the new; or A alone, on both\n"
	"  --allocators [A,B]    IOVA allocator A is the base and B the new: two of\n"
	"                        rbtree, maple and augmented; default rbtree,maple\n"
	"  --fail-above PERCENT  the status is 1 if a cost is higher by more, and 125\n"
	"                        if that cannot be told, as 'git bisect run' expects\n"
	"\n"
	"Example:\n"
	"  maplescope compare --fail-above 5% before/ after/\n";

struct request {
	struct comparison *cmp;
	enum side_name side; /* being read */
	const char *paths[NR_SIDES], *output;
	struct verdict_options verdict;
};

/* The other thing that may follow --allocators is a recording or a folder. */
static bool is_meant_as_allocators(const char *word)
{
	return word[0] != '-' && access(word, F_OK) &&
	       (strchr(word, ',') || allocator_named(word)->name);
}

static int set_allocators(const struct option_row *row, const char *value,
			  struct error *err)
{
	struct side *sides = row->context;
	const char *comma = value ? strchr(value, ',') : NULL;

	sides[BASE].allocator = kernel_allocator;
	sides[NEW].allocator = candidate_allocator;
	if (!value)
		return 0;
	if (!comma)
		return fail(err, "give two, as in rbtree,augmented",
			    "--allocators %s names no pair", value);
	for (int side = BASE; side < NR_SIDES; side++) {
		const char *name =
			side == NEW ?
				comma + 1 :
				phrase("%.*s", (int)(comma - value), value);
		int index = parse_choice("--allocators", name,
					 allocator_choices(), err);

		if (index < 0)
			return -1;
		sides[side].allocator = &allocators[index];
	}
	return 0;
}

static int set_name(const struct option_row *row, const char *value,
		    struct error *err)
{
	struct side *side = row->context;

	if (!*value)
		return fail(err, "give a name, or leave it out",
			    "--%s cannot be empty", row->name);
	text_replace(&side->name, value);
	return 0;
}

/* Returns -1 to go on, else the exit status. */
static int parse(int argc, char **argv, struct request *request)
{
	struct side *sides = request->cmp->sides;
	const char *engines = NULL;
	const struct option_row rows[] = {
		{ "format", 'f', .choices = verdict_formats,
		  .choice = &request->verdict.format },
		{ "full", .flag = &request->verdict.full },
		{ "output", 'o', .text = &request->output },
		{ "base-name", .then = set_name, .context = &sides[BASE] },
		{ "new-name", .then = set_name, .context = &sides[NEW] },
		{ "engines", .text = &engines },
		{ "allocators", .is_value = is_meant_as_allocators,
		  .then = set_allocators, .context = sides },
		{ "fail-above", .percent = &request->verdict.threshold },
		{},
	};
	int status = options_parse(argc, argv, rows, OPTIONS_ANYWHERE, help);
	const char *comma = engines ? strchr(engines, ',') : NULL;

	if (status >= 0)
		return status;
	sides[BASE].engine = sides[NEW].engine = engines;
	if (comma) {
		sides[BASE].engine =
			phrase("%.*s", (int)(comma - engines), engines);
		sides[NEW].engine = comma + 1;
	}
	if (argc - optind != 2 &&
	    !(argc - optind == 1 && (sides[BASE].allocator || comma)))
		return usage_error(
			argv[0],
			"give two recordings or folders, or one with --engines A,B or --allocators");
	request->paths[BASE] = argv[optind];
	request->paths[NEW] = argv[argc - 1];
	return -1;
}

static int add_run(void *context, struct recording *rec, const char *file,
		   struct error *err)
{
	struct request *request = context;
	const struct side *side = &request->cmp->sides[request->side];
	const char *allocator = "";
	bool picked = comparison_add(request->cmp, request->side, rec);

	recording_destroy(rec);
	if (picked)
		return 0;
	if (side->allocator)
		allocator = phrase("%s allocator in ", side->allocator->title);
	return fail(err, "'maplescope report' shows what it has",
		    "%s has no %sengine %s", file, allocator,
		    side->engine ? side->engine : KERNEL_ENGINE);
}

/* Two sides that saw nothing are not thereby alike. */
static int check_content(const struct comparison *cmp, struct error *err)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];

	if (base->allocator &&
	    side_saw_events(cmp, BASE) != side_saw_events(cmp, NEW))
		return fail(
			err,
			"record a workload that calls both, such as 'maplescope bench iova-map --allocator all'",
			"the %s allocator saw no call, so there is nothing to compare",
			(side_saw_events(cmp, BASE) ? new : base)
				->allocator->name);
	if (side_saw_events(cmp, BASE) || side_saw_events(cmp, NEW) ||
	    item_is_active(cmp->workload) || cpu_is_compared(cmp))
		return 0;
	if (base->allocator)
		return fail(
			err,
			"record a workload that calls both, such as 'maplescope bench iova-map'",
			"neither allocator saw a call, so there is nothing to compare");
	if (base->engine && strcmp(base->engine, new->engine) != 0)
		return fail(
			err,
			"record a workload that runs on engines, such as 'maplescope bench tree-brk'",
			"neither %s nor %s saw a store that the other could make, so there is nothing to compare",
			base->engine, new->engine);
	return fail(
		err,
		"'maplescope report' shows what was watched, and what could not be",
		"neither side saw a store or an IOVA call, so there is nothing to compare");
}

static int compare(struct request *request, struct error *err)
{
	struct outfile *file;

	for (int side = BASE; request->output && side < NR_SIDES; side++)
		if (runs_include(request->paths[side], request->output))
			return fail(err, "choose another",
				    "-o would overwrite the recording %s",
				    request->output);
	for (request->side = BASE; request->side < NR_SIDES; request->side++)
		if (runs_visit(request->paths[request->side], add_run, request,
			       err))
			return -1;
	comparison_judge(request->cmp);
	warn_of_failure_counts(request->cmp);
	if (check_content(request->cmp, err))
		return -1;
	file = outfile_open(request->output, err);
	if (!file)
		return -1;
	verdict_write(outfile_stream(file), &request->verdict, &request->cmp,
		      1);
	return outfile_commit(file, err);
}

int cmd_compare(int argc, char **argv)
{
	struct request request = { .cmp = comparison_create(),
				   .verdict.threshold = -1 };
	int status = parse(argc, argv, &request);
	struct error err;

	if (status < 0 && compare(&request, &err)) {
		error_print(&err);
		status = status_without_verdict(request.verdict.threshold);
	} else if (status < 0) {
		status = verdict_status(request.cmp, request.verdict.threshold);
	}
	comparison_destroy(request.cmp);
	return status;
}
