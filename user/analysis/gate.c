// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/doubt.h"
#include "analysis/gate.h"

/* The totals' times, and the mean of each path that is not rare. */
static bool is_gated(const struct track *track, enum metric metric, bool total)
{
	if (isnan(track->results[metric].p))
		return false;
	if (total)
		return metric_is_time(metric);
	return metric == METRIC_ESTIMATE ||
	       (metric == METRIC_MEAN &&
		track->sides[BASE].fewest_timed >= LEAST_TIMED &&
		track->sides[NEW].fewest_timed >= LEAST_TIMED);
}

static bool lost_many(const struct comparison *cmp)
{
	for (size_t i = TRACK_STORES; i < cmp->nr_tracks; i++)
		if (track_is_active(cmp->tracks[i]) &&
		    track_lost_many(cmp->tracks[i]))
			return true;
	return false;
}

static bool has_known_cost(const struct track *track)
{
	return !isnan(track->results[METRIC_ESTIMATE].p) ||
	       (time_total_typical_share(&track->sides[BASE].total) >=
			FEW_TIMED &&
		time_total_typical_share(&track->sides[NEW].total) >=
			FEW_TIMED);
}

/*
 * Where a total time could not be compared, the means of its paths are all that
 * is checked. Returns a path that makes this too little: one with no total that
 * became commoner, or the commonest of unknown cost if such are the majority.
 */
static const struct track *unchecked_path(const struct comparison *cmp,
					  int total, double percent)
{
	double all = cmp->tracks[total]->sides[NEW].total.count, unknown = 0;
	const struct track *commonest = NULL;

	for (size_t i = FIRST_SERIES_TRACK; i < cmp->nr_tracks; i++) {
		const struct track *track = cmp->tracks[i];
		const struct result *count = &track->results[METRIC_COUNT];
		double events = track->sides[NEW].total.count;

		if (total_of(&track->key) != total ||
		    events <= MOST_MISSING * all)
			continue;
		if (track->sides[NEW].without_total &&
		    count->verdict != VERDICT_SAME &&
		    count->medians[NEW] >
			    count->medians[BASE] * (1 + percent / 100))
			return track;
		if (has_known_cost(track))
			continue;
		unknown += events;
		if (!commonest || events > commonest->sides[NEW].total.count)
			commonest = track;
	}
	return unknown > all / 2 ? commonest : NULL;
}

/* Whether enough was measured to pass, if no cost turns out to have risen. */
static enum gate check_coverage(const struct comparison *cmp, double percent,
				const struct track **untimed)
{
	const struct result *workload = cmp->tracks[TRACK_WORKLOAD]->results;

	if (side_saw_events(cmp, BASE) != side_saw_events(cmp, NEW))
		return GATE_NO_EVENTS;
	if (lost_many(cmp))
		return GATE_LOST;
	/* The untraced time holds every path, timed or not. */
	if (!cmp->same_clock ||
	    workload[METRIC_ELAPSED].verdict != VERDICT_UNSURE ||
	    workload[METRIC_RATE].verdict != VERDICT_UNSURE)
		return GATE_PASSED;
	for (int total = TRACK_STORES; total <= TRACK_IOVA; total++) {
		const struct result *time =
			&cmp->tracks[total]->results[METRIC_TOTAL];
		double hidden = left_out_change(cmp, cmp->tracks[total]);

		*untimed = NULL;
		if (isnan(time->p))
			*untimed = unchecked_path(cmp, total, percent);
		else if (hidden > 100 * LEAST_CHANGE &&
			 time->change + hidden > percent)
			*untimed = cmp->tracks[total];
		if (*untimed)
			return GATE_UNTIMED;
	}
	return GATE_PASSED;
}

enum gate gate_check(const struct comparison *cmp, double percent,
		     const struct track **failed, enum metric *failed_metric)
{
	enum gate coverage = check_coverage(cmp, percent, failed);
	bool measured = false, suspected = false;

	/* A command that died early did less, and that is no gain. */
	if (trait_differs(cmp, TRAIT_STATUS))
		return GATE_UNSURE;
	for_each_result(cmp, track, metric) {
		const struct result *result = &track->results[metric];
		bool rate = metric == METRIC_RATE;
		double rise = rate ? 100 * (result->medians[BASE] /
						    result->medians[NEW] -
					    1) :
				     result->change;

		if (!is_gated(track, metric,
			      at_ < cmp->tracks + FIRST_SERIES_TRACK))
			continue;
		if (rise > percent &&
		    result->verdict ==
			    (rate ? VERDICT_LOWER : VERDICT_HIGHER)) {
			*failed = track;
			*failed_metric = metric;
			return GATE_FAILED;
		}
		measured |= result->verdict != VERDICT_UNSURE;
		suspected |= rise > percent &&
			     result->verdict == VERDICT_UNSURE;
	}
	if (coverage != GATE_PASSED)
		return coverage;
	return measured && !suspected ? GATE_PASSED : GATE_UNSURE;
}
