// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "model/coverage.h"

static bool by_any_source(const struct series *series)
{
	return true;
}

static bool by_call_probes(const struct series *series)
{
	return series->source_id == SOURCE_ID_FENTRY ||
	       series->source_id == SOURCE_ID_KPROBE;
}

static bool by_breakpoints(const struct series *series)
{
	return series->source_id == SOURCE_ID_BREAKPOINT;
}

static bool by_module(const struct series *series)
{
	return series->source_id == SOURCE_ID_MODULE;
}

/* Under --fraction, tracepoints do the breakpoints' counting. */
static bool by_tracepoints(const struct series *series)
{
	return series->source_id == SOURCE_ID_TRACEPOINT ||
	       by_breakpoints(series);
}

static bool needs_inner_call(const struct series *series)
{
	return series->key.op_id == OP_ALLOC_IOVA ||
	       series->key.path_id == PATH_CACHE_MISS;
}

/* The losses that cost counts. The others cost durations or details. */
static const struct count_loss {
	const char *name;
	bool (*can_touch)(const struct series *series);
} count_losses[] = {
	{ "recursion_misses", by_any_source },
	{ "missed_returns", by_call_probes },
	{ "dropped_breakpoints", by_breakpoints },
	{ "module_misses", by_module },
	{ "unrecognised_events", by_tracepoints },
	{ "frame_table_full", by_tracepoints },
	{ "unseen_allocations", needs_inner_call },
};

bool coverage_is_random_sample(const struct recording *rec,
			       const struct series *series)
{
	for (size_t i = 0; by_breakpoints(series) && i < rec->nr_notes; i++)
		if (strstr(rec->notes[i], FRACTION_PHRASE))
			return true;
	return false;
}

/* Whether tracepoints counted it, and its path has no event of its own. */
static bool is_inferred(const struct recording *rec,
			const struct series *series)
{
	enum path_kind path = series->key.path_id;

	return (path == PATH_EXACT_FIT || path == PATH_STORE_ROOT ||
		path == PATH_NEW_ROOT || path == PATH_UNKNOWN) &&
	       (series->source_id == SOURCE_ID_TRACEPOINT ||
		coverage_is_random_sample(rec, series));
}

static bool is_marked_for_loss(const struct recording *rec,
			       const struct series *series)
{
	return series->coverage == COVERAGE_PARTIAL &&
	       !is_inferred(rec, series);
}

static bool was_marked(const struct recording *rec,
		       const struct count_loss *loss)
{
	recording_for_each_series(rec, series)
		if (loss->can_touch(series) && is_marked_for_loss(rec, series))
			return true;
	return false;
}

void coverage_mark_losses(struct recording *rec)
{
	for (const struct count_loss *loss = count_losses;
	     loss < count_losses + ARRAY_SIZE(count_losses); loss++) {
		if (!recording_loss(rec, loss->name) || was_marked(rec, loss))
			continue;
		recording_for_each_series(rec, series) {
			if (series->coverage != COVERAGE_COMPLETE ||
			    !loss->can_touch(series))
				continue;
			series->coverage = COVERAGE_PARTIAL;
			series_set_limit(series,
					 "some of these events may be lost",
					 "the losses say how many");
		}
	}
}

bool coverage_group_has_loss(const struct recording *rec,
			     const struct series_key *group)
{
	recording_for_each_series(rec, series)
		if (series->coverage == COVERAGE_PARTIAL &&
		    series_same_group(&series->key, group) &&
		    is_marked_for_loss(rec, series))
			return true;
	return false;
}

/* An inferred path is partial anyway, so the rest of its group must tell. */
bool coverage_has_loss(const struct recording *rec, const struct series *series)
{
	return series->coverage == COVERAGE_PARTIAL &&
	       coverage_group_has_loss(rec, &series->key);
}

static const struct series *unknown_of(const struct recording *rec,
				       const struct series_key *group)
{
	struct series_key key =
		series_key_of(group->engine, group->op, group->tree, "unknown");

	return recording_find(rec, &key);
}

/* IOVA calls that were counted, but are missing from the path that they took. */
static uint64_t calls_without_outcome(const struct recording *rec,
				      const struct series_key *group)
{
	const struct series *unknown = unknown_of(rec, group);

	return unknown && group->op_id != OP_STORE ? unknown->count : 0;
}

double coverage_lost_events(const struct recording *rec,
			    const struct series *series)
{
	double lost = 0;

	if (!coverage_has_loss(rec, series))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(count_losses); i++)
		if (count_losses[i].can_touch(series))
			lost += (double)recording_loss(rec,
						       count_losses[i].name);
	lost = fmax(lost, (double)calls_without_outcome(rec, &series->key));
	return lost > 0 ? lost : INFINITY;
}

double coverage_lost_ratio(const struct recording *rec,
			   const struct series *series)
{
	double lost = coverage_lost_events(rec, series), seen = 0;

	if (lost == 0)
		return 0;
	/* One probe counts the stores to all trees. */
	recording_for_each_series(rec, other)
		if (other->key.op_id == series->key.op_id &&
		    !strcmp(other->key.engine, series->key.engine) &&
		    (other->key.op_id == OP_STORE ||
		     (other->key.tree_id == series->key.tree_id &&
		      other->key.path_id != PATH_UNKNOWN)))
			seen += (double)other->count;
	return seen > 0 ? lost / seen : INFINITY;
}

bool coverage_group_is_partial(const struct recording *rec,
			       const struct series_key *group)
{
	const struct series *unknown = unknown_of(rec, group);
	/* It holds a store whose path is unobservable, and any call that its path lacks. */
	bool rest_is_unknown = unknown && unknown->count &&
			       unknown->coverage == COVERAGE_COMPLETE;
	bool partial = false, unobservable = false, observable = false;

	recording_for_each_series(rec, series) {
		if (!series_same_group(&series->key, group))
			continue;
		partial |= series->coverage == COVERAGE_PARTIAL;
		unobservable |= series->coverage == COVERAGE_NONE;
		observable |= series->coverage != COVERAGE_NONE;
	}
	if (rest_is_unknown)
		return partial && group->op_id == OP_STORE;
	return partial || (unobservable && observable);
}
