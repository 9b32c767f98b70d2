// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/cpu_cause.h"
#include "analysis/highlights.h"

/* Whether the two counts see the same part of what happened. */
static bool counts_are_comparable(const struct item *item)
{
	return !isnan(item->results[METRIC_COUNT].p) &&
	       !item->sides[BASE].partial == !item->sides[NEW].partial;
}

enum metric mix_metric(const struct comparison *cmp)
{
	return cmp->work.unit == PER_RUN ? METRIC_COUNT : METRIC_SHARE;
}

struct count_changes find_count_changes(const struct comparison *cmp)
{
	struct count_changes changes = {};
	/* Shares move a little with the amount of work, as start-up's stores do not. */
	double most = mix_metric(cmp) == METRIC_SHARE ? 100 * LEAST_CHANGE : 0;

	for_each_item_of(cmp, ITEM_SERIES, item) {
		const double *counts = item->results[mix_metric(cmp)].medians;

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

/* What the change of its mean adds to a run, or takes from it. */
static double time_moved_by_mean(const struct item *item)
{
	const double *means = item->results[METRIC_MEAN].medians,
		     *counts = item->results[METRIC_COUNT].medians;

	return fabs(means[NEW] - means[BASE]) * fmin(counts[BASE], counts[NEW]);
}

const struct item *find_mean_that_moved(const struct comparison *cmp,
					const struct item *total)
{
	const struct item *most = NULL;

	for_each_item_of(cmp, ITEM_SERIES, item) {
		const struct result *mean = &item->results[METRIC_MEAN];

		if (item->joins == total && surely_moved(mean) &&
		    (!most ||
		     time_moved_by_mean(item) > time_moved_by_mean(most)))
			most = item;
	}
	return most;
}

enum metric leading_metric(const struct comparison *cmp)
{
	const struct result *results = cmp->workload->results;

	/* A workload can also get slower by waiting longer. */
	if (!surely_moved(&results[METRIC_CPU]) &&
	    surely_moved(&results[METRIC_ELAPSED]) && !workload_has_rate(cmp))
		return METRIC_ELAPSED;
	for_each_workload_metric(metric)
		if (!isnan(results[metric].change))
			return metric;
	return NR_METRICS;
}

bool workload_has_rate(const struct comparison *cmp)
{
	const struct result *results = cmp->workload->results;

	return !isnan(results[METRIC_OWN_RATE].change) ||
	       !isnan(results[METRIC_BENCH_RATE].change);
}

bool speed_may_be_hidden(const struct comparison *cmp)
{
	enum metric metric = leading_metric(cmp);

	return metric != NR_METRICS && metrics[metric].is_of_whole_run &&
	       fabs(cmp->workload->results[metric].change) <=
		       100 * LEAST_CHANGE;
}

bool profile_adds_nothing(const struct comparison *cmp)
{
	const struct result *profile = &cmp->cpu->workload->result;
	enum metric metric = leading_metric(cmp);
	double change;

	if (metric == NR_METRICS || cpu_cause(cmp->cpu).place != PLACE_NOWHERE)
		return false;
	change = metric_cost_change(metric,
				    cmp->workload->results[metric].change);
	return profile->low <= change && change <= profile->high;
}

bool rests_on_one_layout(const struct result *result)
{
	double least = result->change > 0 ? result->least : -result->most;

	return result->by_layout && least < fabs(result->change) / 2;
}

bool events_surely_differ(const struct comparison *cmp)
{
	for_each_result(cmp, item, metric)
		if (item != cmp->workload && item->kind != ITEM_MEMORY &&
		    (metric != METRIC_COUNT || cmp->work.unit == PER_RUN) &&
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

size_t runs_needed_for_all(const struct comparison *cmp)
{
	bool profiles_need_more = cpu_is_compared(cmp) &&
				  cmp->cpu->evidence == CPU_TENTATIVE;

	return MAX(cmp->runs_needed, profiles_need_more ? CPU_ENOUGH_RUNS : 0);
}
