// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <time.h>

#include "base/phrase.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "cmd/replay.h"
#include "cmd/verdict.h"
#include "files/folder.h"
#include "model/recording_file.h"
#include "model/runs.h"
#include "replay/recordings.h"
#include "replay/timing.h"
#include "trace/clock.h"
#include "trace/machine.h"

#define MOST_OUTPUT_LINES 30

static size_t count_sides(const struct replay_options *options)
{
	return options->sources.trees.count + !!options->sources.patches.count;
}

static const char *capture_folder(const struct replay_options *options,
				  size_t capture)
{
	return options->captures.count == 1 ?
		       options->folder :
		       phrase("%s/capture-%zu", options->folder, capture + 1);
}

static bool plays_stores(const struct replay *replay, size_t capture)
{
	return replay->options.only != ONLY_CALLS &&
	       replay->captures[capture]->nr_stores;
}

static bool plays_calls(const struct replay *replay, size_t capture)
{
	const struct replay_options *options = &replay->options;

	if (options->only == ONLY_STORES ||
	    !replay->captures[capture]->calls.nr_calls)
		return false;
	/* Whatever the devices did meanwhile must not decide on a patch to the maple tree. */
	return !plays_stores(replay, capture) || count_sides(options) == 1 ||
	       options->allocator >= 0;
}

static const char *side_folder(const struct replay *replay, size_t capture,
			       size_t side, bool of_calls)
{
	return phrase("%s/side-%zu%s",
		      capture_folder(&replay->options, capture), side + 1,
		      of_calls && plays_stores(replay, capture) ? "-calls" :
								  "");
}

static int make_side_folder(const char *folder, struct error *err)
{
	if (runs_exist(folder))
		return fail(err, "remove them, or choose another folder",
			    "%s has runs already", folder);
	return folder_make(folder, err);
}

static int make_folders(const struct replay *replay, struct error *err)
{
	const struct replay_options *options = &replay->options;

	if (folder_make(options->folder, err))
		return -1;
	for (size_t capture = 0; capture < options->captures.count; capture++) {
		if (folder_make(capture_folder(options, capture), err))
			return -1;
		for (size_t side = 0; side < count_sides(options); side++)
			if (make_side_folder(side_folder(replay, capture, side,
							 false),
					     err) ||
			    make_side_folder(
				    side_folder(replay, capture, side,
						plays_calls(replay, capture)),
				    err))
				return -1;
	}
	return 0;
}

int replay_save_run(const struct replay *replay, size_t capture, size_t side,
		    bool of_calls, size_t run, const struct recording *rec,
		    struct error *err)
{
	if (!replay->options.folder)
		return 0;
	return recording_save(
		phrase("%s/run-%04zu.json",
		       side_folder(replay, capture, side, of_calls), run + 1),
		recording_write, rec, err);
}

void replay_print_output(const struct fault *fault)
{
	AUTO_FREE struct strlist lines = {};

	strlist_split(&lines, fault->output, "\n");
	for_each_in(line, lines.items, MIN(lines.count, MOST_OUTPUT_LINES)) {
		char *escaped = text_escape(*line);

		fprintf(stderr, "  %s\n", escaped);
		free(escaped);
	}
}

static void report_fault(struct replay *replay, const struct checking *side,
			 const struct fault *fault,
			 const struct progress *place)
{
	replay_print_output(fault);
	notice("%s %s %s %s%s", side->source->title, fault->what,
	       place->is_reading ? "in a modelled read after" : "at",
	       step_text(side->steps, place->step),
	       side->source->validates ? "" : "; --validate may say more");
	if (side->source == replay->sources)
		replay->base_went_wrong = true;
	else
		replay->other_went_wrong = true;
}

struct recording *replay_new_recording(const struct replay *replay)
{
	const struct recording *machine = replay->machine;
	struct recording *rec = recording_create();

	text_replace(&rec->machine.arch, machine->machine.arch);
	text_replace(&rec->machine.cpu, machine->machine.cpu);
	rec->machine.cpus = machine->machine.cpus;
	rec->machine.page_size = machine->machine.page_size;
	rec->clock = machine->clock;
	text_replace(&rec->clocksource, machine->clocksource);
	rec->clock_step_ns = machine->clock_step_ns;
	rec->started = time(NULL);
	return rec;
}

/* The first side is the base of every comparison, and alone it is both sides of one. */
static void add_run(struct comparison **comparisons, const struct runs *runs,
		    size_t side, const struct recording *rec)
{
	if (side || runs->nr_sides == 1)
		comparison_add(comparisons[side ? side - 1 : 0], NEW, rec);
	for (size_t i = 0; !side && i < MAX(runs->nr_sides - 1, 1); i++)
		comparison_add(comparisons[i], BASE, rec);
}

static int compare_runs(struct replay *replay, size_t capture,
			const struct runs *runs, struct error *err)
{
	size_t first = replay->nr_comparisons;
	int status = 0;

	for (size_t i = 0; i < MAX(runs->nr_sides - 1, 1); i++)
		*APPEND(replay->comparisons, replay->nr_comparisons) =
			comparison_create();
	replay->comparisons[first]->is_one_sided = runs->nr_sides == 1;
	for (size_t i = 0; i < runs->count; i++) {
		size_t side = i / runs->runs_a_side,
		       run = i % runs->runs_a_side;
		struct recording *rec = replay_new_recording(replay);

		replay_fill_recording(rec, runs, side, run);
		add_run(replay->comparisons + first, runs, side, rec);
		status = status ?:
				  replay_save_run(replay, capture,
						  runs->sides[side]->source -
							  replay->sources,
						  false, run, rec, err);
		recording_destroy(rec);
	}
	for (size_t i = first; i < replay->nr_comparisons; i++)
		comparison_judge(replay->comparisons[i]);
	return status;
}

static int time_sides(struct replay *replay, size_t capture,
		      const struct checking *const sides[], size_t nr_sides,
		      struct error *err)
{
	struct runs runs = {
		replay->captures[capture], sides, nr_sides,
		.runs_a_side =
			replay->options.runs ?:
				usual_runs(replay->captures[capture]->count)
	};
	struct fault fault;
	int status = runs_time(&runs, &fault, err);

	if (!status && fault.what)
		report_fault(replay,
			     sides[runs.timings->playing / runs.runs_a_side],
			     &fault, &runs.timings->progress);
	else if (!status)
		status = compare_runs(replay, capture, &runs, err);
	runs_free(&runs);
	return status;
}

/* A side that goes wrong is reported, and the others go on without it. */
static int replay_stores(struct replay *replay, size_t capture,
			 struct error *err)
{
	struct checking *sides = xcalloc(replay->nr_sources, sizeof(*sides));
	const struct checking **sound = NULL;
	size_t nr_sound = 0;
	int status = 0;

	for (size_t i = 0; !status && i < replay->nr_sources; i++) {
		sides[i].steps = replay->captures[capture];
		sides[i].source = &replay->sources[i];
		status = checking_start(&sides[i], err);
	}
	for_each_in(side, sides, replay->nr_sources) {
		status = status ?: checking_finish(side, err);
		if (!status && side->fault.what)
			report_fault(replay, side, &side->fault,
				     &side->faulty_place);
		else
			*APPEND(sound, nr_sound) = side;
	}
	if (!status && sound && !sides->fault.what &&
	    nr_sound >= MIN(replay->nr_sources, NR_SIDES))
		status = time_sides(replay, capture, sound, nr_sound, err);
	for_each_in(side, sides, replay->nr_sources)
		checking_free(side);
	free(sound);
	free(sides);
	return status;
}

/* Compiling the maple trees and reading the stores each take seconds, so they go on together. */
struct tree_build {
	const struct replay_options *options;
	struct child script;
	bool has_started;
};

static int start_tree_build(void *context, struct error *err)
{
	struct tree_build *build = context;

	if (build->has_started || build->options->only == ONLY_CALLS)
		return 0;
	if (sources_start(&build->options->sources, &build->script, err))
		return -1;
	build->has_started = true;
	return 0;
}

static int load_captures(struct replay *replay, struct tree_build *build,
			 struct error *err)
{
	const struct replay_options *options = &replay->options;

	for_each_in(path, options->captures.items, options->captures.count) {
		struct steps *steps = steps_load(
			*path,
			&(struct first_store_hook){ start_tree_build, build },
			err);

		if (!steps)
			return -1;
		*APPEND(replay->captures, replay->nr_captures) = steps;
		if (!plays_stores(replay, replay->nr_captures - 1) &&
		    !plays_calls(replay, replay->nr_captures - 1))
			return fail(err, "leave --only out",
				    "%s has no %s to replay", *path,
				    options->only == ONLY_CALLS ?
					    "IOVA call" :
					    replayed_operation->name);
	}
	return options->folder ? make_folders(replay, err) : 0;
}

static bool any_plays_calls(const struct replay *replay)
{
	for (size_t i = 0; i < replay->nr_captures; i++)
		if (plays_calls(replay, i))
			return true;
	return false;
}

static int build_allocators(struct replay *replay, struct error *err)
{
	struct source_request request = replay->options.sources;
	struct child script;

	if (request.validates)
		notice("--validate is for stores; the IOVA calls get only their usual checks");
	request.of_allocators = true;
	request.validates = false;
	if (sources_start(&request, &script, err))
		return -1;
	replay->nr_sources = 0;
	return sources_finish(&request, &script, &replay->iova_sources,
			      &replay->nr_sources);
}

/* Returns -1 with @err, or a positive status if the cause has been printed. */
static int replay_all(struct replay *replay, struct error *err)
{
	struct tree_build build = { .options = &replay->options };
	int status = 0;

	if (load_captures(replay, &build, err)) {
		if (build.has_started)
			script_cancel(&build.script);
		return -1;
	}
	if (build.has_started)
		status = sources_finish(&replay->options.sources, &build.script,
					&replay->sources, &replay->nr_sources);
	if (!status && any_plays_calls(replay))
		status = build_allocators(replay, err);
	machine_describe(replay->machine);
	for (size_t i = 0; !status && i < replay->nr_captures; i++) {
		const struct steps *steps = replay->captures[i];

		if (steps->calls.nr_calls && !plays_calls(replay, i) &&
		    replay->options.only < 0)
			notice("%s also has %s; --only calls compares the sides on those",
			       steps->path,
			       counted_text(steps->calls.nr_calls,
					    "IOVA call"));
		if (plays_stores(replay, i))
			status = replay_stores(replay, i, err);
		if (!status && plays_calls(replay, i))
			status = replay_calls(replay, i, err);
	}
	return status;
}

/* A failure outweighs what cannot be told. A faulty base says nothing of the others. */
static int final_status(const struct replay *replay, bool had_error)
{
	double threshold = replay->options.verdict.threshold;
	int status = had_error || replay->base_went_wrong ?
			     status_without_verdict(threshold) :
			     EXIT_SUCCESS;

	if (replay->other_went_wrong && !replay->base_went_wrong)
		status = EXIT_FAILURE;
	for_each_in(cmp, replay->comparisons, replay->nr_comparisons) {
		int own = verdict_status(*cmp, threshold);

		if (own && status != EXIT_FAILURE)
			status = own;
	}
	return status;
}

static void replay_free(struct replay *replay)
{
	for_each_in(cmp, replay->comparisons, replay->nr_comparisons)
		comparison_destroy(*cmp);
	for_each_in(steps, replay->captures, replay->nr_captures)
		steps_destroy(*steps);
	free(replay->comparisons);
	free(replay->captures);
	free(replay->sources);
	free(replay->iova_sources);
	recording_destroy(replay->machine);
	replay_options_free(&replay->options);
}

int cmd_replay(int argc, char **argv)
{
	struct replay replay = { .machine = recording_create() };
	int status = replay_options_parse(argc, argv, &replay.options);
	struct error err;

	if (status < 0) {
		int failure = replay_all(&replay, &err);

		if (replay.nr_comparisons)
			verdict_write(stdout, &replay.options.verdict,
				      replay.comparisons,
				      replay.nr_comparisons);
		fflush(stdout);
		if (failure < 0)
			error_print(&err);
		status = final_status(&replay, failure);
	}
	replay_free(&replay);
	return status;
}
