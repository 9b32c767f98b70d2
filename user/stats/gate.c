// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "stats/gate.h"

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

enum gate gate_check(const struct comparison *cmp, double percent,
		     const struct track **failed, enum metric *failed_metric)
{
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
	return measured && !suspected ? GATE_PASSED : GATE_UNSURE;
}
