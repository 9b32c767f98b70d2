// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/figures.h"
#include "analysis/ranking.h"
#include "analysis/resolution.h"
#include "ops/ops.h"

/* With this much of the costliest path's time, another is worth naming beside it. */
#define CLOSE_RATIO 0.8

bool is_ranked(const struct series *series)
{
	const struct operation *op = operation_named(series->key.op);

	return series->count && op->name && !op_has_nested(op);
}

static bool mean_is_unresolved(const struct recording *rec,
			       const struct series *series)
{
	double margin;

	return mean_stands_for_all(rec, series) &&
	       is_unresolved(rec, series, typical_ns(series, &margin));
}

/* The time in a path: measured if it can be, else estimated, else NAN. */
static struct estimate time_in(const struct recording *rec,
			       const struct series *series)
{
	struct estimate each = { NAN, NAN, NAN };
	double count = (double)series->count, margin;

	if (mean_stands_for_all(rec, series))
		each.mean_ns = each.low_ns = each.high_ns =
			typical_ns(series, &margin);
	else if (series->samples >= LEAST_SAMPLES)
		series_estimate(series, &each);
	if (mean_is_unresolved(rec, series))
		each.high_ns = (double)resolution_ns(rec, series);
	return (struct estimate){ count * each.mean_ns, count * each.low_ns,
				  count * each.high_ns };
}

double ranking_time_of(const struct recording *rec, const struct series *series)
{
	return time_in(rec, series).mean_ns;
}

bool ranking_lacks_time_of(const struct recording *rec,
			   const struct series *series)
{
	return is_ranked(series) && isnan(time_in(rec, series).mean_ns);
}

static enum ranking_outcome outcome_of(const struct recording *rec,
				       const struct ranking *ranking)
{
	bool by_breakpoints = false;

	if (!ranking->commonest)
		return UNRANKED_NO_EVENTS;
	recording_for_each_series(rec, series) {
		if (!is_ranked(series))
			continue;
		if (coverage_lost_ratio(rec, series) > MOST_MISSING)
			return UNRANKED_LOST;
		by_breakpoints |= series_source_is(series, SOURCE_BREAKPOINT);
	}
	if ((double)ranking->untimed_events >
		    MOST_MISSING * (double)ranking->events &&
	    ranking->untimed_events < ranking->events)
		return UNRANKED_UNTIMED_PATHS;
	if (mean_is_unresolved(rec, ranking->costliest ?: ranking->commonest))
		return UNRANKED_UNRESOLVED;
	if (!ranking->costliest)
		return ranking->commonest->hist.timed ?
			       UNRANKED_TOO_LITTLE_TIMED :
			       UNRANKED_NOTHING_TIMED;
	if (by_breakpoints && rec->clock == CLOCK_KIND_EMULATED)
		return UNRANKED_SLOWED_BY_QEMU;
	return RANKED;
}

static const struct series *find_runner_up(const struct recording *rec,
					   const struct series *costliest)
{
	double least = time_in(rec, costliest).low_ns;

	recording_for_each_series(rec, series)
		if (series != costliest && is_ranked(series) &&
		    time_in(rec, series).high_ns > least)
			return series;
	return NULL;
}

static const struct series *find_close_second(const struct recording *rec,
					      const struct series *costliest)
{
	double most = CLOSE_RATIO * time_in(rec, costliest).mean_ns;
	const struct series *second = NULL;

	recording_for_each_series(rec, series) {
		if (series != costliest && is_ranked(series) &&
		    time_in(rec, series).mean_ns > most) {
			most = time_in(rec, series).mean_ns;
			second = series;
		}
	}
	return second;
}

struct ranking rank_series(const struct recording *rec)
{
	struct ranking ranking = {};
	double most_ns = 0, all_ns = 0, unresolved_ns = 0;
	/* An operation that is in no total may hold stores, or be part of another. */
	bool may_overlap = false;

	recording_for_each_series(rec, series) {
		double ns;

		ranking.has_unobservable_path |=
			series->coverage == COVERAGE_NONE &&
			recording_group_count(rec, &series->key);
		if (!is_ranked(series))
			continue;
		ranking.events += series->count;
		if (!ranking.commonest ||
		    series->count > ranking.commonest->count)
			ranking.commonest = series;
		ns = time_in(rec, series).mean_ns;
		if (isnan(ns)) {
			ranking.untimed_events += series->count;
			continue;
		}
		all_ns += ns;
		may_overlap |= !operation_named(series->key.op)->total;
		if (mean_is_unresolved(rec, series))
			unresolved_ns += time_in(rec, series).high_ns;
		if (ns > most_ns) {
			most_ns = ns;
			ranking.costliest = series;
		}
	}
	ranking.outcome = outcome_of(rec, &ranking);
	if (ranking.costliest) {
		ranking.costliest_percent = 100 * most_ns / all_ns;
		ranking.percent_is_estimate =
			(may_overlap && most_ns < all_ns) ||
			ranking.costliest->hist.timed !=
				ranking.costliest->count ||
			unresolved_ns > MOST_MISSING * all_ns;
		ranking.runner_up = find_runner_up(rec, ranking.costliest);
		ranking.close_second =
			find_close_second(rec, ranking.costliest);
		ranking.runner_up_is_unresolved =
			ranking.runner_up &&
			mean_is_unresolved(rec, ranking.runner_up);
	}
	return ranking;
}
