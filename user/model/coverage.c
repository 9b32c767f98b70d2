// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "model/coverage.h"
#include "ops/ops.h"

static bool by_any_source(const struct series *series)
{
	return true;
}

static bool by_call_probes(const struct series *series)
{
	return series_source_is(series, SOURCE_FENTRY) ||
	       series_source_is(series, SOURCE_KPROBE);
}

static bool by_breakpoints(const struct series *series)
{
	return series_source_is(series, SOURCE_BREAKPOINT);
}

static bool by_module(const struct series *series)
{
	return series_source_is(series, SOURCE_MODULE);
}

/* Under --fraction, tracepoints do the breakpoints' counting. */
static bool by_tracepoints(const struct series *series)
{
	return series_source_is(series, SOURCE_TRACEPOINT) ||
	       by_breakpoints(series);
}

/* The losses that cost counts. An operation's row can name more. */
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
};

/* These cost only durations or details. */
static const char *const other_losses[] = {
	"unmatched",	     "unwatched_callers", "withheld_calls",
	"slow_buffer_full",  "stack_table_full",  "process_table_full",
	"domain_table_full", LOSS_OF_FREES,	  LOSS_OF_HELD_RANGES,
};

static bool is_named(const char *name, const struct loss *loss)
{
	return name && !strcmp(name, loss->name);
}

/* A newer maplescope may have losses of other kinds. */
static bool is_known(const struct loss *loss)
{
	bool known = false;

	for_each_in(row, count_losses, ARRAY_SIZE(count_losses))
		known |= is_named(row->name, loss);
	for_each_in(name, other_losses, ARRAY_SIZE(other_losses))
		known |= is_named(*name, loss);
	for_each_operation(op) {
		known |= is_named(op->count_loss, loss);
		for (const struct op_path *path = op->paths; path->name; path++)
			known |= is_named(path->count_loss, loss);
	}
	return known;
}

/* Whether @loss can have cost @series some of its count. */
static bool can_touch(const struct loss *loss, const struct series *series)
{
	const struct operation *op = operation_named(series->key.op);

	for (size_t i = 0; i < ARRAY_SIZE(count_losses); i++)
		if (is_named(count_losses[i].name, loss))
			return count_losses[i].can_touch(series);
	return is_named(op->count_loss, loss) ||
	       is_named(op_path_named(op, series->key.path)->count_loss, loss);
}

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
	const struct operation *op = operation_named(series->key.op);

	return op_path_named(op, series->key.path)->has_no_tracepoint &&
	       (series_source_is(series, SOURCE_TRACEPOINT) ||
		coverage_is_random_sample(rec, series));
}

static bool is_marked_for_loss(const struct recording *rec,
			       const struct series *series)
{
	return series->coverage == COVERAGE_PARTIAL &&
	       !is_inferred(rec, series);
}

static bool was_marked(const struct recording *rec, const struct loss *loss)
{
	recording_for_each_series(rec, series)
		if (can_touch(loss, series) && is_marked_for_loss(rec, series))
			return true;
	return false;
}

void coverage_mark_losses(struct recording *rec)
{
	for_each_in(loss, rec->losses, rec->nr_losses) {
		if (!loss->count || was_marked(rec, loss))
			continue;
		recording_for_each_series(rec, series) {
			if (series->coverage != COVERAGE_COMPLETE ||
			    !can_touch(loss, series))
				continue;
			series_mark(series, COVERAGE_PARTIAL,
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
	struct series_key key = series_key_of(group->engine, group->op,
					      group->tree, UNKNOWN_PATH);

	return recording_find(rec, &key);
}

/* Calls that were counted, but are missing from the path that they took. */
static uint64_t calls_without_outcome(const struct recording *rec,
				      const struct series_key *group)
{
	const struct series *unknown = unknown_of(rec, group);

	if (!unknown || !operation_named(group->op)->unknown_means_missed)
		return 0;
	return unknown->count;
}

double coverage_lost_events(const struct recording *rec,
			    const struct series *series)
{
	double lost = 0;

	if (!coverage_has_loss(rec, series))
		return 0;
	for_each_in(loss, rec->losses, rec->nr_losses) {
		if (loss->count && !is_known(loss))
			return INFINITY;
		if (can_touch(loss, series))
			lost += (double)loss->count;
	}
	lost = fmax(lost, (double)calls_without_outcome(rec, &series->key));
	return lost > 0 ? lost : INFINITY;
}

/* Whether the probe of @key saw the events of @other through to their end. */
static bool is_seen_by_same_probe(const struct series_key *key,
				  const struct series_key *other)
{
	const struct operation *op = operation_named(key->op);

	if (strcmp(other->op, key->op) != 0 ||
	    strcmp(other->engine, key->engine) != 0)
		return false;
	if (op->unknown_means_missed && !strcmp(other->path, UNKNOWN_PATH))
		return false;
	return op->trees_share_a_probe || !strcmp(other->tree, key->tree);
}

double coverage_lost_ratio(const struct recording *rec,
			   const struct series *series)
{
	double lost = coverage_lost_events(rec, series), seen = 0;

	if (lost == 0)
		return 0;
	recording_for_each_series(rec, other)
		if (is_seen_by_same_probe(&series->key, &other->key))
			seen += (double)other->count;
	return seen > 0 ? lost / seen : INFINITY;
}

enum coverage coverage_of_group(const struct recording *rec,
				const struct series_key *group)
{
	bool all_complete = true, all_unobservable = true;

	for_each_in_group(rec, group, series) {
		all_complete &= series->coverage == COVERAGE_COMPLETE;
		all_unobservable &= series->coverage == COVERAGE_NONE;
	}
	if (all_unobservable)
		return COVERAGE_NONE;
	return all_complete ? COVERAGE_COMPLETE : COVERAGE_PARTIAL;
}

bool coverage_group_is_partial(const struct recording *rec,
			       const struct series_key *group)
{
	const struct series *unknown = unknown_of(rec, group);
	/* What the other paths could not observe, or missed, is then counted there. */
	bool rest_is_unknown = unknown && unknown->count &&
			       unknown->coverage == COVERAGE_COMPLETE;
	bool partial = false, unobservable = false, observable = false;

	for_each_in_group(rec, group, series) {
		partial |= series->coverage == COVERAGE_PARTIAL;
		unobservable |= series->coverage == COVERAGE_NONE;
		observable |= series->coverage != COVERAGE_NONE;
	}
	if (rest_is_unknown)
		return partial &&
		       !operation_named(group->op)->unknown_means_missed;
	return partial || (unobservable && observable);
}
