// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/highlights.h"

/* Whether the two counts see the same part of what happened. */
static bool counts_are_comparable(const struct item *item)
{
	return !isnan(item->results[METRIC_COUNT].p) &&
	       !item->sides[BASE].partial == !item->sides[NEW].partial;
}

struct count_changes find_count_changes(const struct comparison *cmp)
{
	struct count_changes changes = {};
	double most = 0;

	for_each_item_of(cmp, ITEM_SERIES, item) {
		const double *counts = item->results[METRIC_COUNT].medians;

		if (!item_is_active(item))
			continue;
		if (!counts_are_comparable(item)) {
			changes.incomparable++;
			continue;
		}
		changes.comparable++;
		if (fabs(counts[NEW] - counts[BASE]) > most) {
			most = fabs(counts[NEW] - counts[BASE]);
			changes.moved_most = item;
		}
	}
	return changes;
}

static bool surely_moved(const struct result *result)
{
	return result->verdict == VERDICT_HIGHER ||
	       result->verdict == VERDICT_LOWER;
}

const struct item *find_mean_that_moved(const struct comparison *cmp,
					const struct item *total)
{
	const struct item *most = NULL;

	for_each_item_of(cmp, ITEM_SERIES, item) {
		const struct result *mean = &item->results[METRIC_MEAN];

		if (item->joins == total && surely_moved(mean) &&
		    (!most || fabs(mean->change) >
				      fabs(most->results[METRIC_MEAN].change)))
			most = item;
	}
	return most;
}

bool any_sure_difference(const struct comparison *cmp)
{
	for_each_result(cmp, item, metric)
		if (surely_moved(&item->results[metric]))
			return true;
	return false;
}

bool events_surely_differ(const struct comparison *cmp)
{
	for_each_result(cmp, item, metric)
		if (item != cmp->workload &&
		    surely_moved(&item->results[metric]))
			return true;
	return false;
}

bool any_by_layout(const struct comparison *cmp)
{
	for_each_result(cmp, item, metric)
		if (item->results[metric].by_layout)
			return true;
	return false;
}

bool more_runs_would_help(const struct comparison *cmp)
{
	for_each_item_of(cmp, ITEM_TOTAL, total)
		if (item_is_active(total) && item_lost_many(total))
			return false;
	return cmp->runs_needed;
}
