// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/explanation.h"
#include "analysis/highlights.h"
#include "analysis/moves.h"
#include "analysis/outcome.h"

/* A figure with no known time in a run is weighed as if it took this share of the events'. */
#define NOMINAL_SHARE 0.05

enum rank {
	RANK_GATE,
	RANK_VERDICT,
	RANK_SUMMARY, /* what the verdict's sentence adds, and the trees' size */
	RANK_USUAL,
	RANK_ECHO, /* it mostly repeats another row of its item */
};

struct candidate {
	struct row row;
	enum rank rank;
	double moved_ns; /* in a run */
	size_t position; /* in the full tables */
};

static bool has_too_few_runs(const struct comparison *cmp,
			     const struct row *row)
{
	const struct result *result = row->result;

	if (row->part)
		return cmp->cpu->evidence == CPU_TENTATIVE;
	return cmp->runs_needed && !isnan(result->p_holm) &&
	       !result->by_layout && !result->may_be_drift;
}

static enum row_state state_of(const struct comparison *cmp,
			       const struct row *row)
{
	const struct result *result = row->result;

	if (surely_moved(result))
		return ROW_MOVED;
	if (is_surely_same(result))
		return ROW_UNCHANGED;
	if (isnan(result->change))
		return ROW_NOT_COMPARED;
	if (result->verdict == VERDICT_SAME)
		return ROW_TOO_NOISY;
	return has_too_few_runs(cmp, row) ? ROW_TOO_FEW_RUNS : ROW_UNSURE;
}

/* A path's count and mean say why its total time and its percentiles moved. */
static bool is_echo(const struct comparison *cmp, const struct row *row)
{
	if (!row->item)
		return row->part->scope == CPU_WORKLOAD;
	switch (row->item->kind) {
	case ITEM_WORKLOAD:
		return true;
	case ITEM_TOTAL:
		return row->metric == METRIC_MEAN;
	case ITEM_MEMORY:
		return row->metric == METRIC_LIVE_NODES;
	case ITEM_SERIES:
		return row->metric != mix_metric(cmp) &&
		       row->metric != METRIC_MEAN &&
		       row->metric != METRIC_ESTIMATE;
	default:
		return false;
	}
}

static enum rank rank_of(const struct comparison *cmp,
			 const struct outcome *outcome, const struct row *row)
{
	if (row->result == cmp->stopped_gate)
		return RANK_GATE;
	if (row->result == outcome->main.result)
		return RANK_VERDICT;
	for_each_in(exception, outcome->exceptions, outcome->nr_exceptions)
		if (row->result == exception->result)
			return RANK_SUMMARY;
	if (row->result == outcome->other.result ||
	    (row->item && row->metric == METRIC_LIVE_BYTES))
		return RANK_SUMMARY;
	return is_echo(cmp, row) ? RANK_ECHO : RANK_USUAL;
}

/* A path that was not timed is taken to cost its estimate, or else the usual event's time. */
static double event_ns(const struct item *item)
{
	const struct item *total = item->joins ?: item;
	const struct time_total *all = &total->sides[BASE].total;
	double ns = fmax(item_cost(item, BASE),
			 item->results[METRIC_ESTIMATE].medians[BASE]);

	if (ns > 0)
		return ns;
	return all->ns > 0 ? all->ns / (all->count - all->left_out) : 1;
}

static double nominal_ns(const struct comparison *cmp)
{
	double ns = 0;

	for_each_item_of(cmp, ITEM_TOTAL, total)
		ns += total->sides[BASE].total.ns;
	return NOMINAL_SHARE * ns / (double)cmp->sides[BASE].runs;
}

/* The time that the row's change adds to a run, or takes from it. */
static double time_moved(const struct comparison *cmp, const struct row *row)
{
	const double *figures = row->result->medians;
	double by = fabs(figures[NEW] - figures[BASE]);
	const struct item *item = row->item;

	if (!item || row->metric == METRIC_TOTAL)
		return by;
	if (row->metric == METRIC_COUNT)
		return by * event_ns(item);
	if (item->kind != ITEM_SERIES)
		return by / fmax(figures[BASE], figures[NEW]) * nominal_ns(cmp);
	if (row->metric == METRIC_SHARE)
		return fabs(item_events(item, NEW) - item_events(item, BASE)) *
		       event_ns(item);
	return by * fmin(item_events(item, BASE), item_events(item, NEW));
}

static int by_importance(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	if (a->moved_ns != b->moved_ns)
		return a->moved_ns > b->moved_ns ? -1 : 1;
	return a->position < b->position ? -1 : 1;
}

/* The profile's whole CPU time is one more figure of the workload. */
static const struct item *item_of(const struct comparison *cmp,
				  const struct row *row)
{
	return !row->item && row->part->scope == CPU_WORKLOAD ? cmp->workload :
								row->item;
}

static bool adds_something(const struct comparison *cmp,
			   const struct rows *shown,
			   const struct candidate *candidate)
{
	if (!surely_moved(candidate->row.result))
		return candidate->rank == RANK_GATE;
	for_each_row(shown, row)
		if (candidate->rank == RANK_ECHO &&
		    item_of(cmp, row) == item_of(cmp, &candidate->row))
			return false;
	return true;
}

struct moves moves_choose(const struct comparison *cmp, size_t most)
{
	struct rows rows = rows_listed(cmp);
	struct candidate *sorted = xcalloc(rows.count + 1, sizeof(*sorted));
	struct outcome outcome = outcome_of(cmp);
	struct moves moves = {};

	for (size_t i = 0; i < rows.count; i++)
		sorted[i] = (struct candidate){
			.row = rows.all[i],
			.rank = rank_of(cmp, &outcome, &rows.all[i]),
			/* fmax() makes 0 of a NAN, which would not sort. */
			.moved_ns = fmax(time_moved(cmp, &rows.all[i]), 0),
			.position = i,
		};
	qsort(sorted, rows.count, sizeof(*sorted), by_importance);
	for_each_in(next, sorted, rows.count) {
		if (moves.shown.count < most &&
		    adds_something(cmp, &moves.shown, next))
			*APPEND(moves.shown.all, moves.shown.count) = next->row;
		else
			moves.hidden[state_of(cmp, &next->row)]++;
	}
	free(sorted);
	free(rows.all);
	return moves;
}
