// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "base/phrase.h"
#include "base/text.h"
#include "ops/ops.h"
#include "replay/iova_recordings.h"
#include "replay/recordings.h"

/* The series of a run. Those of the tree's calls come first, by their kind. */
enum {
	CACHE_HIT = NR_TREE_CALL_KINDS,
	CACHE_MISS,
	OVERSIZE,
	CACHE_FAILED,
	NR_SERIES,
};

static const struct {
	const struct operation *const *op;
	const char *path;
} names[NR_SERIES] = {
	[TREE_ALLOC_OK] = { &replayed_search, "ok" },
	[TREE_ALLOC_FAILED] = { &replayed_search, "failed" },
	[TREE_FREE] = { &replayed_free, "ok" },
	[CACHE_HIT] = { &replayed_request, "cache_hit" },
	[CACHE_MISS] = { &replayed_request, "cache_miss" },
	[OVERSIZE] = { &replayed_request, "oversize" },
	[CACHE_FAILED] = { &replayed_request, "failed" },
};

void iova_note_capture(struct recording *rec, const struct steps *steps)
{
	const struct iova_steps *calls = &steps->calls;
	AUTO_FREE struct strlist doubts = {};

	recording_add_note(rec, "%s has %s, on %s and %s.",
			   replay_capture_text(&steps->heading.origin),
			   counted_text(calls->nr_calls, "IOVA call"),
			   counted_text(calls->nr_domains, "domain"),
			   counted_text(calls->nr_cpus, "CPU"));
	if (calls->held_ranges)
		recording_add_note(
			rec,
			"It starts from %s taken before it began. Where the rbtree had last searched is not known, so the first searches may differ from the kernel's.",
			counted_text(calls->held_ranges, "range"));
	iova_steps_doubts(calls, &doubts);
	for_each_in(doubt, doubts.items, doubts.count)
		recording_add_note(rec, REPLAY_WARNING "%s.", *doubt);
	recording_add_note(
		rec,
		"Replayed in user space, on one thread: locks and slab are stand-ins, and no timer trims the cache's depot.");
}

static int series_of_request(const struct ms_iova_step *step, uint64_t pfn,
			     bool reached_tree)
{
	if (!pfn)
		return CACHE_FAILED;
	if (!reached_tree)
		return CACHE_HIT;
	return step->pages > MOST_CACHED_PAGES ? OVERSIZE : CACHE_MISS;
}

static void count_calls(struct hist hists[NR_SERIES],
			const struct iova_steps *steps,
			const struct contender *contender, const float *ns)
{
	const struct tree_call *calls = contender->tree_calls;
	uint64_t next = 0;

	for (uint32_t index = 0; index < steps->count; index++) {
		const struct ms_iova_step *step = &steps->all[index];
		bool reached_tree = false;

		for (; next < contender->nr_tree_calls &&
		       calls[next].step == index;
		     next++) {
			hist_add(&hists[calls[next].kind],
				 lrintf(ns[steps->count + next]));
			reached_tree |= calls[next].kind != TREE_FREE;
		}
		if (step->action == MS_IOVA_ALLOC_FAST)
			hist_add(&hists[series_of_request(
					 step, contender->outcomes[index].pfn,
					 reached_tree)],
				 lrintf(ns[index]));
	}
}

void iova_add_series(struct recording *rec, const struct iova_runs *runs,
		     const struct contender *contender, size_t run)
{
	struct hist *hists = xcalloc(NR_SERIES, sizeof(*hists));

	count_calls(hists, runs->steps, contender,
		    contender_row(runs, contender, run));
	for (int i = 0; i < NR_SERIES; i++) {
		const struct operation *op = *names[i].op;
		struct series_key key = series_key_of(
			KERNEL_ENGINE, op->name, contender->allocator->name,
			names[i].path);
		struct series *series = recording_series(rec, &key);

		series_set_source(series, SOURCE_REPLAY);
		text_replace(&series->function, op->function);
		series->count = hists[i].timed;
		series->hist = hists[i];
		series->calibrated = true;
		series->probe_ns = lrintf(contender->clock_ns[run]);
		rec->duration_ns += op->total ? hists[i].sum : 0;
	}
	free(hists);
}

struct iova_summary iova_mean_summary(const struct iova_runs *runs,
				      const struct contender *contender)
{
	const struct iova_steps *steps = runs->steps;
	struct ms_iova_outcome *means = xcalloc(steps->count, sizeof(*means));
	struct iova_summary summary;

	for (uint32_t index = 0; index < steps->count; index++) {
		double sum = 0;

		for (size_t run = 0; run < runs->runs_each; run++)
			sum += contender_row(runs, contender, run)[index] -
			       contender->clock_ns[run];
		means[index] = (struct ms_iova_outcome){
			contender->outcomes[index].pfn,
			llround(fmax(sum, 0) / (double)runs->runs_each)
		};
	}
	summary = iova_summarise(steps, means);
	free(means);
	return summary;
}
