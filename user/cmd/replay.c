// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <time.h>

#include "base/phrase.h"
#include "base/text.h"
#include "cmd/cmd.h"
#include "cmd/replay_options.h"
#include "cmd/verdict.h"
#include "files/folder.h"
#include "model/recording_file.h"
#include "model/runs.h"
#include "replay/recordings.h"
#include "replay/timing.h"
#include "trace/clock.h"
#include "trace/machine.h"

#define MOST_OUTPUT_LINES 30

struct replay {
	struct replay_options options;
	struct steps **captures;
	size_t nr_captures;
	struct built_source *sources;
	size_t nr_sources;
	struct recording *machine; /* has only what is said of this one */

	struct comparison **comparisons;
	size_t nr_comparisons;
	bool base_went_wrong, other_went_wrong;
};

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

static const char *side_folder(const struct replay_options *options,
			       size_t capture, size_t side)
{
	return phrase("%s/side-%zu", capture_folder(options, capture),
		      side + 1);
}

static int make_folders(const struct replay_options *options, struct error *err)
{
	if (folder_make(options->folder, err))
		return -1;
	for (size_t capture = 0; capture < options->captures.count; capture++) {
		if (folder_make(capture_folder(options, capture), err))
			return -1;
		for (size_t side = 0; side < count_sides(options); side++) {
			const char *folder =
				side_folder(options, capture, side);

			if (runs_exist(folder))
				return fail(
					err,
					"remove them, or choose another folder",
					"%s has runs already", folder);
			if (folder_make(folder, err))
				return -1;
		}
	}
	return 0;
}

static void report_fault(struct replay *replay, const struct checking *side,
			 const struct fault *fault,
			 const struct progress *place)
{
	AUTO_FREE struct strlist lines = {};

	strlist_split(&lines, fault->output, "\n");
	for_each_in(line, lines.items, MIN(lines.count, MOST_OUTPUT_LINES)) {
		char *escaped = text_escape(*line);

		fprintf(stderr, "  %s\n", escaped);
		free(escaped);
	}
	notice("%s %s %s %s%s", side->source->title, fault->what,
	       place->is_reading ? "in a modelled read after" : "at",
	       step_text(side->steps, place->step),
	       side->source->validates ? "" : "; --validate may say more");
	if (side->source == replay->sources)
		replay->base_went_wrong = true;
	else
		replay->other_went_wrong = true;
}

static struct recording *make_recording(const struct replay *replay,
					const struct runs *runs, size_t side,
					size_t run)
{
	const struct recording *machine = replay->machine;
	struct recording *rec = recording_create();

	text_replace(&rec->machine.arch, machine->machine.arch);
	text_replace(&rec->machine.cpu, machine->machine.cpu);
	rec->machine.cpus = machine->machine.cpus;
	rec->clock = machine->clock;
	text_replace(&rec->clocksource, machine->clocksource);
	rec->clock_step_ns = machine->clock_step_ns;
	rec->started = time(NULL);
	replay_fill_recording(rec, runs, side, run);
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
		struct recording *rec = make_recording(replay, runs, side, run);
		const char *folder = side_folder(&replay->options, capture,
						 runs->sides[side]->source -
							 replay->sources);

		add_run(replay->comparisons + first, runs, side, rec);
		if (replay->options.folder && !status)
			status = recording_save(phrase("%s/run-%04zu.json",
						       folder, run + 1),
						recording_write, rec, err);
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
		.runs_a_side = replay->options.runs ?:
				       usual_runs(replay->captures[capture])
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
static int replay_capture(struct replay *replay, size_t capture,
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

static int load_captures(struct replay *replay, struct error *err)
{
	const struct replay_options *options = &replay->options;

	for_each_in(path, options->captures.items, options->captures.count) {
		struct steps *steps = steps_load(*path, err);

		if (!steps)
			return -1;
		*APPEND(replay->captures, replay->nr_captures) = steps;
	}
	return options->folder ? make_folders(options, err) : 0;
}

/* Returns -1 with @err, or a positive status if the cause has been printed. */
static int replay_all(struct replay *replay, struct error *err)
{
	const struct source_request *request = &replay->options.sources;
	struct child script;
	int status;

	/* Compiling and reading each take seconds, so they go on together. */
	if (sources_start(request, &script, err))
		return -1;
	if (load_captures(replay, err)) {
		script_cancel(&script);
		return -1;
	}
	status = sources_finish(request, &script, &replay->sources,
				&replay->nr_sources);
	machine_describe(replay->machine);
	for (size_t i = 0; !status && i < replay->nr_captures; i++)
		status = replay_capture(replay, i, err);
	return status;
}

/* A failure outweighs what cannot be told. A faulty base says nothing of the others. */
static int final_status(const struct replay *replay, bool had_error)
{
	double threshold = replay->options.threshold;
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
			verdict_write(stdout, replay.options.format,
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
