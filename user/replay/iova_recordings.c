// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "base/phrase.h"
#include "base/text.h"
#include "ops/ops.h"
#include "replay/iova_recordings.h"
#include "replay/recordings.h"

/* The series of a run. */
enum {
	ALLOC_OK,
	ALLOC_FAILED,
	CACHE_HIT,
	CACHE_MISS,
	OVERSIZE,
	ALLOC_FAST_FAILED,
	FREE,
	FREE_FAST,
	SEARCH_OK,
	SEARCH_FAILED,
	NR_SERIES,
};

static const struct {
	enum replay_operation op;
	const char *path;
} names[NR_SERIES] = {
	[ALLOC_OK] = { CAPTURED_ALLOC, "ok" },
	[ALLOC_FAILED] = { CAPTURED_ALLOC, "failed" },
	[CACHE_HIT] = { CAPTURED_ALLOC_FAST, "cache_hit" },
	[CACHE_MISS] = { CAPTURED_ALLOC_FAST, "cache_miss" },
	[OVERSIZE] = { CAPTURED_ALLOC_FAST, "oversize" },
	[ALLOC_FAST_FAILED] = { CAPTURED_ALLOC_FAST, "failed" },
	[FREE] = { CAPTURED_FREE, "ok" },
	[FREE_FAST] = { CAPTURED_FREE_FAST, "ok" },
	[SEARCH_OK] = { TREE_SEARCH, "ok" },
	[SEARCH_FAILED] = { TREE_SEARCH, "failed" },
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
		recording_add_note(rec, WARNING_PREFIX "%s.", *doubt);
	recording_add_note(
		rec,
		"Replayed in user space, on one thread: locks and slab are stand-ins, and no timer trims the cache's depot.");
}

static int series_of_call(const struct ms_iova_step *step, uint64_t pfn,
			  bool has_searched)
{
	if (step->action == MS_IOVA_FREE)
		return FREE;
	if (step->action == MS_IOVA_FREE_FAST)
		return FREE_FAST;
	if (step->action == MS_IOVA_ALLOC)
		return pfn ? ALLOC_OK : ALLOC_FAILED;
	if (!pfn)
		return ALLOC_FAST_FAILED;
	if (!has_searched)
		return CACHE_HIT;
	return step->pages > MOST_CACHED_PAGES ? OVERSIZE : CACHE_MISS;
}

/*
 * A recording has whole nanoseconds, and half of one is much of a cached call. So what
 * rounding takes from a time, or from the clock's cost, is carried over to the next time.
 */
struct rounded_times {
	struct hist hists[NR_SERIES];
	float carried[NR_SERIES];
	float clock_rounding; /* what rounding added to the clock's cost */
};

static void add_time(struct rounded_times *times, int series, float ns)
{
	double exact =
		(double)ns + times->clock_rounding + times->carried[series];
	long whole = lrint(fmax(exact, 0));

	times->carried[series] = (float)(exact - (double)whole);
	hist_add(&times->hists[series], whole);
}

static void count_calls(struct rounded_times *times,
			const struct iova_steps *steps,
			const struct contender *contender, const float *ns)
{
	const struct tree_search *searches = contender->searches;
	uint64_t next = 0;

	for (uint32_t index = 0; index < steps->count; index++) {
		const struct ms_iova_step *step = &steps->all[index];
		uint64_t pfn = contender->outcomes[index].pfn;
		bool has_searched = false;

		for (; next < contender->nr_searches &&
		       searches[next].step == index;
		     next++) {
			add_time(times,
				 searches[next].has_failed ? SEARCH_FAILED :
							     SEARCH_OK,
				 ns[steps->count + next]);
			has_searched = true;
		}
		/* A free is not made if its allocation failed. */
		if (MS_IOVA_IS_ALLOC(step->action) ||
		    (MS_IOVA_IS_CALL(step->action) && pfn))
			add_time(times, series_of_call(step, pfn, has_searched),
				 ns[index]);
	}
}

void iova_add_series(struct recording *rec, const struct iova_runs *runs,
		     const struct contender *contender, size_t run)
{
	struct rounded_times *times = xcalloc(1, sizeof(*times));
	const struct hist *hists = times->hists;
	long clock_ns = lrintf(contender->clock_ns[run]);

	times->clock_rounding = (float)clock_ns - contender->clock_ns[run];
	count_calls(times, runs->steps, contender,
		    contender_row(runs, contender, run));
	for (int i = 0; i < NR_SERIES; i++) {
		const struct operation *op = &replay_operations[names[i].op];
		struct series_key key = series_key_of(
			KERNEL_ENGINE, op->name, contender->allocator->name,
			names[i].path);
		struct series *series = recording_series(rec, &key);

		series_set_source(series, SOURCE_REPLAY);
		text_replace(&series->function, op->function);
		series->count = hists[i].timed;
		series->hist = hists[i];
		series->calibrated = true;
		series->probe_ns = clock_ns;
		rec->duration_ns += op->total ? hists[i].sum : 0;
	}
	free(times);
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
