// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/phrase.h"
#include "base/text.h"
#include "capture/words.h"
#include "ops/ops.h"
#include "replay/recordings.h"

static bool has_stores(const struct hist paths[NR_STORE_PATHS])
{
	for_each_in(hist, paths, NR_STORE_PATHS)
		if (hist->timed)
			return true;
	return false;
}

static void add_series(struct recording *rec, const struct hist *empty_steps,
		       const struct op_tree *tree, enum path_kind path,
		       const struct hist *hist)
{
	const struct operation *op = replayed_operation;
	struct series_key key = series_key_of(KERNEL_ENGINE, op->name,
					      tree->name, op->paths[path].name);
	struct series *series = recording_series(rec, &key);

	series_set_source(series, SOURCE_REPLAY);
	text_replace(&series->function,
		     op->paths[path].function ?: op->function);
	series->count = hist->timed;
	series->hist = *hist;
	series->calibrated = true;
	series->probe_ns = llround(hist_mean(empty_steps));
	series->jitter_ns = hist_percentile(empty_steps, 75) -
			    hist_percentile(empty_steps, 25);
	rec->duration_ns += hist->sum;
}

static void add_all_series(struct recording *rec, const struct timings *timings,
			   const struct run_times *times)
{
	for (const struct op_tree *tree = replayed_operation->trees; tree->name;
	     tree++) {
		const struct hist *paths =
			times->stores[tree->is_address_space];

		for (enum path_kind path = 0; path < NR_STORE_PATHS; path++)
			if (path == PATH_UNKNOWN ? paths[path].timed > 0 :
						   has_stores(paths))
				add_series(rec, &timings->empty_steps, tree,
					   path, &paths[path]);
	}
}

static void add_footprint(struct recording *rec, const struct check *check)
{
	footprints_add(rec,
		       &(struct footprint){
			       KERNEL_ENGINE,
			       .nodes_allocated = check->nodes_allocated,
			       .live_nodes = check->peak.nodes,
			       .live_bytes = check->peak_bytes,
			       .leaf_slots = check->peak.leaf_slots,
			       .leaf_slots_used = check->peak.leaf_slots_used,
			       .height = check->peak.height,
		       });
}

const char *replay_capture_text(const struct capture_origin *origin)
{
	const char *text = "The capture";

	if (origin->command)
		text = phrase("%s of %s", text, origin->command);
	if (origin->kernel)
		text = phrase("%s, made on %s", text, origin->kernel);
	if (origin->source)
		text = phrase("%s by %s", text, origin->source);
	return origin->kernel ? phrase("%s,", text) : text;
}

static void note_capture(struct recording *rec, const struct steps *steps)
{
	recording_add_note(rec, "%s has %s store%s.",
			   replay_capture_text(&steps->heading.origin),
			   count_text(steps->nr_stores),
			   steps->nr_stores == 1 ? "" : "s");
	if (steps->approximate_trees)
		recording_add_note(
			rec,
			WARNING_PREFIX
			"%s of the capture's trees existed before it began and start%s from mappings, so the shape is approximate.",
			count_text(steps->approximate_trees),
			steps->approximate_trees == 1 ? "s" : "");
	if (steps->lost)
		recording_add_note(
			rec,
			WARNING_PREFIX
			"the capture lost %s event%s, first at line %" PRIu32
			", from where its trees may differ from the kernel's.",
			count_text(steps->lost), steps->lost == 1 ? "" : "s",
			steps->first_loss_line);
	if (steps->heading.ending == CAPTURE_FULL)
		recording_add_note(
			rec, WARNING_PREFIX
			"the capture reached its size limit, so it has only the start of the workload.");
}

static void note_paths(struct recording *rec, const struct checking *side)
{
	const struct steps *steps = side->steps;
	const struct step *stray = NULL;
	const char *first = "";

	for_each_in(step, steps->all, steps->count) {
		bool is_on_path = side->check->paths[step - steps->all] ==
				  step->event.path;

		if (!is_store(step) || step->event.path == PATH_UNKNOWN)
			continue;
		rec->replay.stores_with_path++;
		rec->replay.stores_on_path += is_on_path;
		stray = stray || is_on_path ? stray : step;
	}
	if (stray)
		first = phrase(
			"; the first that did not is on line %" PRIu32
			" (%s for %s)",
			stray->line,
			capture_path_names[side->check
						   ->paths[stray - steps->all]],
			capture_path_names[stray->event.path]);
	if (rec->replay.stores_with_path)
		recording_add_note(
			rec,
			"%s of %s stores took the path that the kernel recorded%s.",
			count_text(rec->replay.stores_on_path),
			count_text(rec->replay.stores_with_path), first);
	else
		recording_add_note(
			rec, "The capture has no paths to check against.");
}

void replay_name_recording(struct recording *rec, const struct steps *steps,
			   const struct built_source *source, uint64_t batch)
{
	text_replace(&rec->kernel.release, source->title);
	text_replace(&rec->target, "capture");
	text_replace(&rec->command, steps->path);
	rec->replay.batch = batch;
}

void replay_fill_recording(struct recording *rec, const struct runs *runs,
			   size_t side, size_t run)
{
	const struct run_times *times =
		&runs->timings->runs[side * runs->runs_a_side + run];
	const struct checking *checking = runs->sides[side];

	replay_name_recording(rec, runs->steps, checking->source, runs->batch);
	add_all_series(rec, runs->timings, times);
	add_footprint(rec, checking->check);
	memcpy(rec->replay.ns, times->net_ns, sizeof(rec->replay.ns));
	note_capture(rec, runs->steps);
	note_paths(rec, checking);
	if (checking->check->leaked_nodes)
		recording_add_note(
			rec,
			WARNING_PREFIX "%s %s leaked, and outlived every tree.",
			count_text(checking->check->leaked_nodes),
			checking->check->leaked_nodes == 1 ? "node was" :
							     "nodes were");
	recording_add_note(
		rec,
		"Replayed in user space, on one thread: locks, RCU and slab are stand-ins. Reads are not captured, so they are modelled, on the largest tree at the peak.");
}
