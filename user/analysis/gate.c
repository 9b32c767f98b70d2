// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/cpu_cause.h"
#include "analysis/doubt.h"
#include "analysis/gate.h"
#include "analysis/highlights.h"
#include "analysis/memory.h"

/* The workload's speed, the totals' times, and the mean of each path that is not rare. */
static bool is_gated(const struct comparison *cmp, const struct item *item,
		     enum metric metric)
{
	if (isnan(item->results[metric].p) || item_is_incidental(cmp, item))
		return false;
	/* Beside its rate, a workload's time may be that of its start, or of more work. */
	if (item == cmp->workload && workload_has_rate(cmp))
		return metric == METRIC_OWN_RATE || metric == METRIC_BENCH_RATE;
	if (item->kind != ITEM_SERIES)
		return metrics[metric].depends_on_clock;
	return metric == METRIC_ESTIMATE ||
	       (metric == METRIC_MEAN && !item_has_few_timed(item));
}

static bool lost_many(const struct comparison *cmp)
{
	for_each_item(cmp, item)
		if (item_is_active(item) && item_lost_many(item) &&
		    !item_is_incidental(cmp, item))
			return true;
	return false;
}

static bool has_known_cost(const struct item *item)
{
	return !isnan(item->results[METRIC_ESTIMATE].p) ||
	       (time_total_typical_share(&item->sides[BASE].total) >=
			FEW_TIMED &&
		time_total_typical_share(&item->sides[NEW].total) >= FEW_TIMED);
}

/*
 * Where a total time could not be compared, the means of its paths are all that
 * is checked. Returns a path that makes this too little: one with no total that
 * became commoner, or the commonest of unknown cost if such are the majority.
 */
static const struct item *unchecked_path(const struct comparison *cmp,
					 const struct item *total,
					 double percent)
{
	double all = total->sides[NEW].total.count, unknown = 0;
	const struct item *commonest = NULL;

	for_each_item_of(cmp, ITEM_SERIES, item) {
		const struct result *count = &item->results[METRIC_COUNT];
		double events = item->sides[NEW].total.count;

		if (item->joins != total || events <= MOST_MISSING * all)
			continue;
		if (item->sides[NEW].without_total &&
		    count->verdict != VERDICT_SAME &&
		    count->medians[NEW] >
			    count->medians[BASE] * (1 + percent / 100))
			return item;
		if (has_known_cost(item))
			continue;
		unknown += events;
		if (!commonest || events > commonest->sides[NEW].total.count)
			commonest = item;
	}
	return unknown > all / 2 ? commonest : NULL;
}

/* Whether enough was measured to pass, if no cost turns out to have risen. */
static enum gate check_coverage(const struct comparison *cmp, double percent,
				const struct item **untimed)
{
	if (side_saw_events(cmp, BASE) != side_saw_events(cmp, NEW))
		return GATE_NO_EVENTS;
	if (lost_many(cmp))
		return GATE_LOST;
	if (!cmp->same_clock)
		return GATE_PASSED;
	/* The workload's speed holds every path, timed or not. */
	for_each_workload_metric(metric)
		if (is_gated(cmp, cmp->workload, metric) &&
		    cmp->workload->results[metric].verdict != VERDICT_UNSURE)
			return GATE_PASSED;
	for_each_item_of(cmp, ITEM_TOTAL, total) {
		const struct result *time = &total->results[METRIC_TOTAL];
		double hidden = left_out_change(total);

		*untimed = NULL;
		if (item_is_incidental(cmp, total))
			continue;
		if (both_are_unresolved(total, METRIC_TOTAL))
			return GATE_UNSURE;
		if (isnan(time->p))
			*untimed = unchecked_path(cmp, total, percent);
		else if (hidden > 100 * LEAST_CHANGE &&
			 time->change + hidden > percent)
			*untimed = total;
		if (*untimed)
			return GATE_UNTIMED;
	}
	return GATE_PASSED;
}

/* How much a cost rose, in percent, by the least and the most that can be read from it. */
struct rise {
	double least, most;
};

/* If the sides may have done the same job after all, a whole run's cost counts too. */
static struct rise widen_for_doubt(const struct work *work, struct rise rise)
{
	double more_work = work->new_amount / work->base_amount;

	if (!work->is_doubtful)
		return rise;
	rise.least = fmin(rise.least, (100 + rise.least) * more_work - 100);
	if (!work->in_fixed_time)
		rise.most =
			fmax(rise.most, (100 + rise.most) * more_work - 100);
	return rise;
}

static struct rise rise_in_cost(const struct comparison *cmp,
				const struct item *item, enum metric metric)
{
	const struct result *result = &item->results[metric];
	double one_end = metric_cost_change(metric, result->least),
	       other_end = metric_cost_change(metric, result->most);
	struct rise rise = { fmin(one_end, other_end),
			     fmax(one_end, other_end) };

	if ((metric == METRIC_TOTAL && item->is_scaled) ||
	    metric == METRIC_STORE_RATE)
		return widen_for_doubt(&cmp->work, rise);
	return rise;
}

/* Noise alone often puts a median past the limit, but a speed that is far past it is no pass. */
static bool may_exceed(const struct item *item, enum metric metric,
		       struct rise rise, double percent)
{
	const struct result *result = &item->results[metric];

	if (result->verdict == VERDICT_UNSURE || rise.least < rise.most)
		return rise.most > percent;
	return item->kind == ITEM_WORKLOAD &&
	       rise.most > 2 * fmax(percent, 100 * MOST_HIDDEN_CHANGE);
}

/*
 * The tree's time must have made the workload's longer, and not been traded for
 * the rest: a workload of fixed time spends more in the tree when the rest gets
 * faster. Different sources leave different traces in a profile.
 */
static bool tree_time_rose(const struct comparison *cmp, double percent)
{
	const struct cpu_comparison *cpu = cmp->cpu;
	double least;

	if (!cpu_is_compared(cmp) || condition_differs(cmp, CONDITION_SOURCE) ||
	    condition_differs(cmp, CONDITION_SAMPLING) ||
	    MIN(cmp->sides[BASE].runs, cmp->sides[NEW].runs) < STEADY_RUNS)
		return false;
	least = 100 * cpu->tree->low_ns / cpu->tree->result.medians[BASE];
	return cpu->tree->result.verdict == VERDICT_HIGHER &&
	       cpu->workload->result.verdict == VERDICT_HIGHER &&
	       cpu->outside->result.verdict != VERDICT_LOWER &&
	       !cpu_cause(cpu).may_be_fixed_time &&
	       widen_for_doubt(&cmp->work, (struct rise){ least, least }).least >
		       percent;
}

static enum gate check_time(const struct comparison *cmp, double percent,
			    const struct item **failed,
			    enum metric *failed_metric)
{
	enum gate coverage = check_coverage(cmp, percent, failed);
	const struct item *suspect_item = NULL;
	const struct result *suspect = NULL;
	bool measured = false;

	for_each_result(cmp, item, metric) {
		const struct result *result = &item->results[metric];
		enum verdict worse = metrics[metric].is_rate ? VERDICT_LOWER :
							       VERDICT_HIGHER;
		struct rise rise = rise_in_cost(cmp, item, metric);

		if (!is_gated(cmp, item, metric))
			continue;
		if (rise.least > percent && result->verdict == worse) {
			*failed = item;
			*failed_metric = metric;
			return GATE_FAILED;
		}
		measured |= result->verdict != VERDICT_UNSURE ||
			    result->may_be_drift;
		if (!suspect && may_exceed(item, metric, rise, percent)) {
			suspect = result;
			suspect_item = item;
		}
	}
	if (tree_time_rose(cmp, percent))
		return GATE_TREE_FAILED;
	if (coverage != GATE_PASSED)
		return coverage;
	/* If it was a fixed time after all, fewer stores are less work. */
	if (cmp->work.job_makes_other_stores &&
	    100 * (cmp->work.base_amount / cmp->work.new_amount - 1) > percent)
		return GATE_WORK_UNKNOWN;
	if (!suspect)
		return measured ? GATE_PASSED : GATE_UNSURE;
	*failed = suspect_item;
	*failed_metric = (enum metric)(suspect - suspect_item->results);
	if (cmp->work.is_doubtful && cmp->work.unit == PER_STORE)
		return GATE_WORK_UNKNOWN;
	if (suspect->may_be_drift)
		return GATE_DRIFT;
	return suspect->least < suspect->most ? GATE_ONE_LAYOUT : GATE_UNSURE;
}

const struct item *gate_failed_memory(const struct comparison *cmp,
				      double percent)
{
	for_each_item_of(cmp, ITEM_MEMORY, item)
		if (memory_rose_above(item, percent) &&
		    surely_moved(&item->results[METRIC_LIVE_BYTES]))
			return item;
	return NULL;
}

enum gate gate_check(const struct comparison *cmp, double percent,
		     const struct item **failed, enum metric *failed_metric)
{
	const struct item *memory;
	enum gate gate;

	if (!cmp->same_architecture)
		return GATE_ARCHITECTURES;
	/* A command that died early did less, and that is no gain. */
	if (condition_differs(cmp, CONDITION_STATUS))
		return GATE_UNSURE;
	gate = check_time(cmp, percent, failed, failed_metric);
	if (gate == GATE_FAILED || gate == GATE_TREE_FAILED)
		return gate;
	/* Memory can fail a comparison, but says nothing for its time. */
	memory = gate_failed_memory(cmp, percent);
	if (memory) {
		*failed = memory;
		*failed_metric = METRIC_LIVE_BYTES;
		return GATE_FAILED;
	}
	for_each_item_of(cmp, ITEM_MEMORY, item) {
		if (gate == GATE_PASSED && memory_rose_above(item, percent)) {
			*failed = item;
			*failed_metric = METRIC_LIVE_BYTES;
			gate = GATE_UNSURE;
		}
	}
	return gate;
}

void gate_mark(struct comparison *cmp, double percent)
{
	const struct item *item = NULL;
	enum metric metric = NR_METRICS;
	enum gate gate = gate_check(cmp, percent, &item, &metric);

	cmp->gate_failed = gate == GATE_FAILED || gate == GATE_TREE_FAILED;
	if (gate == GATE_TREE_FAILED)
		cmp->stopped_gate = &cmp->cpu->tree->result;
	else if (metric != NR_METRICS)
		cmp->stopped_gate = &item->results[metric];
}
