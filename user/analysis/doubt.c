// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/doubt.h"

/* Sides whose timed shares are further apart timed different kinds of event. */
#define MOST_TIMED_SHARE_GAP 0.1
/* A split, the costliest of the paths that go untimed, against the usual store. */
#define UNTIMED_COST_FACTOR 10
/* Of the time that probes add. It cancels out, as far as both sides' probes are alike. */
#define OVERHEAD_ERROR 0.5

double side_resolution_ns(const struct item *item, enum side_name side)
{
	const struct sample *runs = &item->sides[side].resolution_ns;

	return runs->count ? sample_median(runs) : NAN;
}

/* The side's figure as the net duration of one event; NAN if it is no such thing. */
static double net_ns_of_event(const struct item *item, enum metric metric,
			      enum side_name side)
{
	const struct item_side *mine = &item->sides[side];
	double median = item->results[metric].medians[side];

	if (!metrics[metric].has_resolution || isnan(median))
		return NAN;
	if (metrics[metric].is_percentile)
		return fmax(median - sample_mean(&mine->probe_ns), 0);
	if (metric == METRIC_TOTAL)
		return mine->total.ns /
		       (mine->total.count - mine->total.left_out);
	return median;
}

bool side_is_unresolved(const struct item *item, enum metric metric,
			enum side_name side)
{
	return net_ns_of_event(item, metric, side) <
	       side_resolution_ns(item, side);
}

bool both_are_unresolved(const struct item *item, enum metric metric)
{
	double coarser = fmax(side_resolution_ns(item, BASE),
			      side_resolution_ns(item, NEW));

	return net_ns_of_event(item, metric, BASE) < coarser &&
	       net_ns_of_event(item, metric, NEW) < coarser;
}

bool unresolved_paths_may_explain(const struct comparison *cmp,
				  const struct item *total)
{
	const double *times = total->results[METRIC_TOTAL].medians;
	double change = times[NEW] - times[BASE], unresolved = 0;

	for_each_item_of(cmp, ITEM_SERIES, item) {
		const double *counts = item->results[METRIC_COUNT].medians;
		const double *means = item->results[METRIC_MEAN].medians;

		if (item->joins == total &&
		    both_are_unresolved(item, METRIC_TOTAL))
			unresolved += (counts[BASE] + counts[NEW]) / 2 *
				      (means[NEW] - means[BASE]);
	}
	return change != 0 && unresolved / change > 0.5;
}

bool total_is_lopsided(const struct comparison *cmp, const struct item *total)
{
	for_each_item_of(cmp, ITEM_SERIES, item) {
		if (item->joins == total && item_is_active(item) &&
		    !item->sides[BASE].unobservable !=
			    !item->sides[NEW].unobservable)
			return true;
	}
	return false;
}

bool is_comparable(const struct comparison *cmp, const struct item *item,
		   enum metric metric)
{
	const struct item_side *base = &item->sides[BASE],
			       *new = &item->sides[NEW];
	bool is_total = item->kind == ITEM_TOTAL;

	/* memory_judge() compares these, with no test. */
	if (item->kind == ITEM_MEMORY)
		return false;
	if (!metric_is_compared(cmp, metric))
		return false;
	if (both_are_unresolved(item, metric))
		return false;
	if (metrics[metric].is_of_whole_run && cmp->work.unit != PER_RUN)
		return false;
	if (item->kind == ITEM_WORKLOAD || metrics[metric].of_timed_events)
		return true;
	if (is_total && total_is_lopsided(cmp, item))
		return false;
	/* Calls whose outcome was lost are still in the total's count. */
	if (is_total && metric == METRIC_COUNT && !base->partial &&
	    !new->partial)
		return true;
	if (item_lost_many(item))
		return false;
	/* A side that saw nothing was not thereby faster. */
	return !is_total || metric != METRIC_TOTAL ||
	       (base->total.count > 0 && new->total.count > 0);
}

static bool timed_unlike_events(const struct item *item)
{
	double base = time_total_typical_share(&item->sides[BASE].total),
	       new = time_total_typical_share(&item->sides[NEW].total);

	return fmin(base, new) < FEW_TIMED ||
	       fabs(base - new) > MOST_TIMED_SHARE_GAP;
}

/*
 * Events are lost when they are preempted or interrupted, so those that are left
 * look faster than all were. Only the side that came out slower may lack many.
 */
static bool survivors_may_mislead(const struct item *item, enum verdict verdict)
{
	double most = 1 - MOSTLY_TIMED;

	return (item->sides[BASE].lost_ratio > most &&
		verdict != VERDICT_LOWER) ||
	       (item->sides[NEW].lost_ratio > most &&
		verdict != VERDICT_HIGHER);
}

double left_out_change(const struct item *item)
{
	const struct time_total *base = &item->sides[BASE].total,
				*new = &item->sides[NEW].total;
	double ratio = item->sides[NEW].sum_scale / item->sides[BASE].sum_scale;

	return 100 * UNTIMED_COST_FACTOR *
	       (ratio * new->left_out - base->left_out) / fmax(base->count, 1);
}

/* Whether events that were lost or not timed can account for the verdict. */
static bool gaps_may_explain(const struct item *item, enum metric metric)
{
	const struct result *result = &item->results[metric];
	const struct item_side *base = &item->sides[BASE],
			       *new = &item->sides[NEW];
	bool one_is_partial = !base->partial != !new->partial;
	double lost = 100 * fmax(base->lost_ratio, new->lost_ratio),
	       untimed = 0;

	if (metrics[metric].of_timed_events)
		return timed_unlike_events(item) ||
		       survivors_may_mislead(item, result->verdict);
	if (metric == METRIC_TOTAL)
		untimed = fabs(left_out_change(item));
	if (result->verdict == VERDICT_SAME)
		return untimed > 100 * LEAST_CHANGE;
	if (metric == METRIC_SHARE)
		one_is_partial = !base->in_partial_group !=
				 !new->in_partial_group;
	/* Calls whose outcome was lost are still in the total's count. */
	if (metric == METRIC_COUNT && !base->partial && !new->partial)
		return false;
	return (one_is_partial && metric != METRIC_ESTIMATE) ||
	       fabs(result->change) < lost + untimed;
}

/* A raw percentile holds the probe's cost. */
static bool probe_may_explain(const struct item *item, enum metric metric)
{
	const double *medians = item->results[metric].medians;
	double probe_change = sample_mean(&item->sides[NEW].probe_ns) -
			      sample_mean(&item->sides[BASE].probe_ns);

	return metrics[metric].is_percentile &&
	       probe_change / (medians[NEW] - medians[BASE]) > 0.5;
}

/* Where durations lie within a bucket is a guess, which a few outliers change. */
static bool buckets_may_explain(const struct item *item, enum metric metric)
{
	const double *medians = item->results[metric].medians;
	double margin = 0;

	if (metrics[metric].is_percentile)
		return bucket_of((uint64_t)medians[BASE]) ==
		       bucket_of((uint64_t)medians[NEW]);
	for (int side = 0; side < NR_SIDES; side++) {
		const struct item_side *mine = &item->sides[side];

		if (metric == METRIC_MEAN)
			margin += sample_mean(&mine->mean_margin_ns);
		else if (metric == METRIC_TOTAL)
			margin += mine->total.margin_ns * mine->sum_scale;
	}
	return fabs(medians[NEW] - medians[BASE]) < margin;
}

bool step_hides_change(const struct comparison *cmp, const struct item *item,
		       enum metric metric)
{
	const struct result *result = &item->results[metric];
	double step = (double)MAX(cmp->sides[BASE].clock_step_ns,
				  cmp->sides[NEW].clock_step_ns);
	double higher = fmax(result->medians[BASE], result->medians[NEW]);
	double moved = fabs(result->medians[NEW] - result->medians[BASE]);
	unsigned int bucket;

	if (!metrics[metric].is_percentile || step <= 1 || isnan(result->p))
		return false;
	if (result->verdict == VERDICT_SAME &&
	    step <= MOST_HIDDEN_CHANGE * higher)
		return false;
	/* Each side is rounded to a nanosecond, and known only to its bucket. */
	bucket = bucket_of((uint64_t)higher);
	return moved <=
	       step + 2 + (double)(bucket_high(bucket) - bucket_low(bucket));
}

double store_rate_margin(const struct comparison *cmp)
{
	const double *rates = cmp->workload->results[METRIC_STORE_RATE].medians;
	double added[NR_SIDES] = {};

	for (int side = 0; side < NR_SIDES; side++)
		for_each_run(&cmp->sides[side].summaries, run)
			added[side] += run->added_ns / run->stores /
				       (double)cmp->sides[side].runs;
	return 100 * OVERHEAD_ERROR * fabs(added[NEW] - added[BASE]) /
	       metric_cost(METRIC_STORE_RATE, rates[NEW]) * rates[NEW] /
	       rates[BASE];
}

enum verdict doubted_verdict(const struct comparison *cmp,
			     const struct item *item, enum metric metric)
{
	const struct result *result = &item->results[metric];

	if (metric == METRIC_STORE_RATE &&
	    store_rate_margin(cmp) >
		    fmax(fabs(result->change), 100 * LEAST_CHANGE))
		return VERDICT_UNSURE;
	if (result->verdict == VERDICT_UNSURE || item->kind == ITEM_WORKLOAD)
		return result->verdict;
	if (gaps_may_explain(item, metric) ||
	    step_hides_change(cmp, item, metric))
		return VERDICT_UNSURE;
	if (result->verdict == VERDICT_SAME)
		return VERDICT_SAME;
	if (metric == METRIC_TOTAL && unresolved_paths_may_explain(cmp, item))
		return VERDICT_UNSURE;
	if (buckets_may_explain(item, metric))
		return fabs(result->change) <= 100 * LEAST_CHANGE ?
			       VERDICT_SAME :
			       VERDICT_UNSURE;
	return probe_may_explain(item, metric) ? VERDICT_UNSURE :
						 result->verdict;
}
