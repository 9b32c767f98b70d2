// SPDX-License-Identifier: GPL-2.0-only
/* Gathers the runs' figures. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/comparison.h"

const char *const metric_names[NR_METRICS] = {
	"count",       "share_pct", "p50_ns",	   "p99_ns",   "net_mean_ns",
	"estimate_ns", "total_ns",  "untraced_ns", "ops_per_s"
};
const char *const verdict_names[NR_VERDICTS] = { "unsure", "same", "higher",
						 "lower" };

static struct track *add_track(struct comparison *cmp)
{
	struct track *track = xcalloc(1, sizeof(*track));

	track->sides[BASE].fewest_timed = track->sides[NEW].fewest_timed =
		UINT64_MAX;
	*APPEND(cmp->tracks, cmp->nr_tracks) = track;
	return track;
}

struct comparison *comparison_create(void)
{
	struct comparison *cmp = xcalloc(1, sizeof(*cmp));

	while (cmp->nr_tracks < FIRST_SERIES_TRACK)
		add_track(cmp);
	return cmp;
}

void comparison_destroy(struct comparison *cmp)
{
	for (int side = 0; side < NR_SIDES; side++) {
		for (size_t i = 0; i < cmp->nr_tracks; i++) {
			for (int metric = 0; metric < NR_METRICS; metric++)
				free(cmp->tracks[i]
					     ->results[metric]
					     .runs[side]
					     .values);
			free(cmp->tracks[i]->sides[side].probe_ns.values);
			free(cmp->tracks[i]->sides[side].mean_margin_ns.values);
		}
		for (int trait = 0; trait < NR_TRAITS; trait++)
			free(cmp->sides[side].traits[trait]);
		free(cmp->sides[side].sweep.layouts);
	}
	for (size_t i = 0; i < cmp->nr_tracks; i++)
		free(cmp->tracks[i]);
	for (size_t i = 0; i < cmp->nr_warnings; i++)
		free(cmp->warnings[i]);
	free(cmp->warnings);
	free(cmp->tracks);
	free(cmp);
}

static bool is_picked(const struct comparison *cmp, enum side_name side,
		      const struct series_key *key)
{
	const struct side *mine = &cmp->sides[side];

	/* Only the kernel has address spaces, so no other engine has their like. */
	if (mine->engine && key->tree_id == TREE_VMA &&
	    strcmp(cmp->sides[BASE].engine, cmp->sides[NEW].engine) != 0)
		return false;
	return (!mine->engine || !strcmp(mine->engine, key->engine)) &&
	       (!mine->allocator || mine->allocator == key->tree_id);
}

static struct track *track_for(struct comparison *cmp, struct series_key key)
{
	struct track *track;

	if (cmp->sides[BASE].engine)
		snprintf(key.engine, sizeof(key.engine), "%s",
			 cmp->sides[BASE].engine);
	if (cmp->sides[BASE].allocator)
		key = series_key_of(key.engine, key.op,
				    tree_names[cmp->sides[BASE].allocator],
				    key.path);
	for (size_t i = FIRST_SERIES_TRACK; i < cmp->nr_tracks; i++)
		if (series_key_equal(&cmp->tracks[i]->key, &key))
			return cmp->tracks[i];
	track = add_track(cmp);
	track->key = key;
	return track;
}

static void note(struct track *track, enum side_name side, enum metric metric,
		 double value)
{
	if (!isnan(value))
		sample_add(&track->results[metric].runs[side], value);
}

static void note_total(struct track *track, enum side_name side,
		       const struct time_total *run)
{
	double ns = run->count > 0 ? time_total_ns(run) : 0;

	/* The other runs are no fair sample, unless chance alone left this one out. */
	track->sides[side].without_total += isnan(ns) && run->sampled == 0;
	if (track->sides[side].without_total)
		track->results[METRIC_TOTAL].runs[side].count = 0;
	else
		note(track, side, METRIC_TOTAL, ns);
}

static void add_series(struct track *track, enum side_name side,
		       const struct recording *rec, const struct series *series)
{
	struct track_side *mine = &track->sides[side];
	const struct hist *hist = &series->hist;
	double count = (double)series->count, margin;
	struct time_total run = {};
	struct estimate estimate;

	mine->unobservable += series->coverage == COVERAGE_NONE;
	mine->partial += series->coverage == COVERAGE_PARTIAL;
	if (series->coverage == COVERAGE_NONE)
		return;
	mine->in_partial_group += coverage_group_is_partial(rec, &series->key);
	mine->lost_ratio =
		fmax(mine->lost_ratio, coverage_lost_ratio(rec, series));
	note(track, side, METRIC_COUNT, count);
	note(track, side, METRIC_SHARE,
	     series->count ?
		     100 * count /
			     (double)recording_group_count(rec, &series->key) :
		     0);
	time_total_add(&run, rec, series);
	note_total(track, side, &run);
	time_total_add(&mine->total, rec, series);
	if (series->samples >= LEAST_SAMPLES &&
	    series_estimate(series, &estimate))
		note(track, side, METRIC_ESTIMATE, estimate.mean_ns);
	if (!hist->timed)
		return;
	note(track, side, METRIC_P50, (double)hist_percentile(hist, 50));
	note(track, side, METRIC_P99, (double)hist_percentile(hist, 99));
	note(track, side, METRIC_MEAN, typical_ns(series, &margin));
	sample_add(&mine->mean_margin_ns, margin);
	sample_add(&mine->probe_ns, (double)series->probe_ns);
	mine->fewest_timed = MIN(mine->fewest_timed, hist->timed);
	hist_merge(&mine->pooled, hist);
}

/* Takes over @value. */
static void note_trait(struct side *side, enum trait trait, char *value)
{
	if (!side->traits[trait]) {
		side->traits[trait] = value;
		return;
	}
	side->mixed[trait] |= strcmp(side->traits[trait], value) != 0;
	free(value);
}

static void note_run(struct side *side, const struct recording *rec,
		     unsigned int sources)
{
	char names[80] = "";

	for (int source = SOURCE_ID_NONE + 1; source < NR_SOURCES; source++)
		if (sources >> source & 1)
			snprintf(names + strlen(names),
				 sizeof(names) - strlen(names), "%s%s",
				 *names ? " and " : "", source_names[source]);
	side->runs++;
	side->clock = rec->clock;
	note_trait(side, TRAIT_CLOCK, xstrdup(clock_names[rec->clock]));
	note_trait(side, TRAIT_KERNEL, xstrdup(rec->kernel.release));
	note_trait(side, TRAIT_MACHINE,
		   xasprintf("%u x %s", rec->machine.cpus, rec->machine.cpu));
	note_trait(side, TRAIT_WORKLOAD,
		   xstrdup(rec->command ? rec->command : rec->target));
	note_trait(side, TRAIT_SOURCE, xstrdup(*names ? names : "none"));
	note_trait(side, TRAIT_STATUS,
		   xasprintf("%d", MAX(rec->exit_status, 0)));
	for (size_t i = 0; i < rec->nr_losses; i++)
		side->lost += rec->losses[i].count;
	sweep_add(&side->sweep, rec);
}

/* Adds one run to the track @total, which is TRACK_STORES or TRACK_IOVA. */
static void add_total(struct comparison *cmp, int total, enum side_name side,
		      const struct recording *rec)
{
	struct track *track = cmp->tracks[total];
	struct track_side *mine = &track->sides[side];
	bool observed = false, partial = false;
	struct time_total run = {};

	recording_for_each_series(rec, series) {
		if (total_of(&series->key) != total ||
		    series->coverage == COVERAGE_NONE ||
		    !is_picked(cmp, side, &series->key))
			continue;
		observed = true;
		partial = partial ||
			  coverage_group_is_partial(rec, &series->key);
		time_total_add(&run, rec, series);
		time_total_add(&mine->total, rec, series);
	}
	if (!observed)
		return;
	mine->partial += partial;
	mine->lost_ratio = fmax(mine->lost_ratio, time_total_lost_ratio(&run));
	note(track, side, METRIC_COUNT, run.count);
	note_total(track, side, &run);
}

bool comparison_add(struct comparison *cmp, enum side_name side,
		    const struct recording *rec)
{
	unsigned int sources = 0;
	bool picked = false;

	recording_for_each_series(rec, series) {
		if (!is_picked(cmp, side, &series->key))
			continue;
		picked = true;
		add_series(track_for(cmp, series->key), side, rec, series);
		sources |= series->count ? 1U << series->source_id : 0;
	}
	add_total(cmp, TRACK_STORES, side, rec);
	add_total(cmp, TRACK_IOVA, side, rec);
	if (rec->untraced.ns && !cmp->sides[side].engine &&
	    !cmp->sides[side].allocator)
		note(cmp->tracks[TRACK_WORKLOAD], side,
		     rec->untraced.ops ? METRIC_RATE : METRIC_ELAPSED,
		     rec->untraced.ops ? 1e9 * (double)rec->untraced.ops /
						 (double)rec->untraced.ns :
					 (double)rec->untraced.ns);
	note_run(&cmp->sides[side], rec, sources);
	return picked;
}

bool track_is_active(const struct track *track)
{
	for (int metric = 0; metric < NR_METRICS; metric++) {
		for (int side = 0; side < NR_SIDES; side++) {
			const struct sample *runs =
				&track->results[metric].runs[side];

			if (runs->count && runs->values[runs->count - 1] > 0)
				return true;
		}
	}
	return false;
}

bool track_lost_many(const struct track *track)
{
	return track->sides[BASE].lost_ratio > MOST_MISSING ||
	       track->sides[NEW].lost_ratio > MOST_MISSING;
}

bool side_saw_events(const struct comparison *cmp, enum side_name side)
{
	for (size_t i = FIRST_SERIES_TRACK; i < cmp->nr_tracks; i++)
		if (cmp->tracks[i]->sides[side].total.count > 0)
			return true;
	return false;
}

bool trait_differs(const struct comparison *cmp, enum trait trait)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];

	return base->mixed[trait] || new->mixed[trait] ||
	       strcmp(base->traits[trait], new->traits[trait]) != 0;
}

/* alloc_iova_fast contains alloc_iova. */
int total_of(const struct series_key *key)
{
	return key->op_id == OP_STORE		? TRACK_STORES :
	       key->op_id == OP_ALLOC_IOVA_FAST ? TRACK_WORKLOAD :
						  TRACK_IOVA;
}

bool metric_is_time(enum metric metric)
{
	return metric > METRIC_SHARE;
}
