// SPDX-License-Identifier: GPL-2.0-only
/* The sentences on the speed of the whole workload, and on its amount of work. */
#include <math.h>

#include "analysis/doubt.h"
#include "analysis/highlights.h"
#include "view/text/comparison.h"
#include "view/text/verdicts.h"

static const struct {
	const char *subject, *rate_unit;
} wordings[NR_METRICS] = {
	[METRIC_OWN_RATE] = { "Untraced, the workload's own rate",
			      "operations a second" },
	[METRIC_BENCH_RATE] = { "Untraced, the workload's rate",
				"operations a second" },
	[METRIC_STORE_RATE] = { "Per store, the workload's speed",
				"stores a second" },
	[METRIC_CPU] = { .subject = "Untraced, the workload's CPU time" },
	[METRIC_ELAPSED] = { .subject = "Untraced, the workload's run time" },
};

/* "from 1.20ms to 3.40ms" */
static const char *times_text(const struct comparison *cmp,
			      const double ns[NR_SIDES])
{
	enum clock_kind clock = cmp->sides[BASE].clock;

	return phrase("from %s to %s%s", figure_text(cmp, METRIC_CPU, ns, BASE),
		      figure_text(cmp, METRIC_CPU, ns, NEW),
		      clock == CLOCK_KIND_INSTRUCTIONS ? " instructions" : "");
}

static const char *figures_text(const struct comparison *cmp,
				enum metric metric)
{
	const double *figures = cmp->workload->results[metric].medians;
	bool is_of_cpu_time = metric == METRIC_STORE_RATE &&
			      !cmp->work.waits_differ;

	if (!metrics[metric].is_rate)
		return times_text(cmp, figures);
	return phrase("from %s to %s %s%s", speed_text(figures[BASE]),
		      speed_text(figures[NEW]), wordings[metric].rate_unit,
		      is_of_cpu_time ? " of its CPU time" : "");
}

static const char *verb_for(const struct result *result)
{
	if (surely_moved(result))
		return result->change > 0 ? "rose" : "fell";
	if (is_surely_same(result))
		return "is the same: it went";
	if (result->verdict == VERDICT_SAME)
		return fabs(result->change) > 100 * MOST_HIDDEN_CHANGE ?
			       "is too noisy to tell: it went" :
			       "shows no change beyond the noise: it went";
	if (fabs(result->change) <= 100 * LEAST_CHANGE)
		return "shows no change: it went";
	return result->change > 0 ? "may have risen" : "may have fallen";
}

static const char *speed_finding(const struct comparison *cmp)
{
	enum metric metric = leading_metric(cmp);
	const char *interval = "", *doubt = "";
	const struct result *result;

	if (metric == NR_METRICS)
		return "";
	result = &cmp->workload->results[metric];
	if (result->verdict != VERDICT_SAME)
		doubt = doubt_text(cmp, result);
	else if (!isnan(result->low))
		interval = phrase("; interval %s", interval_text(result));
	if (metric == METRIC_STORE_RATE && store_rate_margin(cmp) >= 1)
		interval = phrase(
			"%s; give or take %.0f points, as the sides' probes differ in cost",
			interval, ceil(store_rate_margin(cmp)));
	return phrase("%s %s %s (%s%s%s)%s.", wordings[metric].subject,
		      verb_for(result), figures_text(cmp, metric),
		      change_text(result->change),
		      result->by_layout ? " over the layouts" : "", interval,
		      doubt);
}

static const char *amounts_text(const struct work *work)
{
	static const char *const units[] = {
		[PER_STORE] = "stores a run",
		[PER_BENCH_OPERATION] = "operations a run",
		[PER_OWN_OPERATION] = "operations a second while traced",
	};

	/* The runs of one side may be what differs, as in a sweep. */
	if (fabs(work->new_amount / work->base_amount - 1) < LEAST_CHANGE)
		return phrase("one run up to %.2f times as much as another",
			      work->range);
	return phrase("%s against %s %s", speed_text(work->base_amount),
		      speed_text(work->new_amount), units[work->unit]);
}

/* The other way to read sides that differ in their stores. */
static const char *if_same_job(const struct comparison *cmp)
{
	const double *cpu_ns = cmp->workload->results[METRIC_CPU].medians;
	const char *whole_run = "";

	if (!isnan(cpu_ns[BASE] + cpu_ns[NEW]))
		whole_run = phrase(
			", and an untraced run's CPU time counts, which went %s",
			times_text(cmp, cpu_ns));
	if (cmp->work.unit != PER_STORE)
		return phrase(
			" If they did the same job after a long start, that scaling is wrong%s.",
			whole_run);
	return phrase(
		" If they did the same job, the new side needs %s stores for it%s; --rate can tell.",
		cmp->work.new_amount > cmp->work.base_amount ? "more" : "fewer",
		whole_run);
}

static const char *work_finding(const struct comparison *cmp)
{
	const struct work *work = &cmp->work;
	const char *caveat = "";

	if (work->job_makes_other_stores)
		return phrase(
			"The sides made %s and %s stores a run, and each repeated its number, so they are taken to have done the same job. If instead they ran for a fixed time, their work changed by %s; --rate can tell.",
			speed_text(work->base_amount),
			speed_text(work->new_amount),
			change_text(
				100 *
				(work->new_amount / work->base_amount - 1)));
	if (work->unit == PER_RUN)
		return "";
	if (work->is_doubtful)
		caveat = if_same_job(cmp);
	else if (leading_metric(cmp) == METRIC_STORE_RATE)
		caveat =
			" This assumes that an operation makes as many stores on each side; --rate can tell.";
	return phrase(
		"The runs %s different amounts of work%s (%s), so %s compared per %s, scaled to the base's amount.%s",
		work->is_doubtful ? "seem to have done" : "did",
		work->in_fixed_time ? " in the same time" : "",
		amounts_text(work),
		work->stores_are_fixed ? "times that grow with the work are" :
					 "times are",
		work_unit_name(work), caveat);
}

const char *workload_finding(const struct comparison *cmp)
{
	/* Even the sign of a speed per store is then in doubt. */
	bool doubt_first = cmp->work.is_doubtful &&
			   leading_metric(cmp) == METRIC_STORE_RATE;
	const char *finding = doubt_first ? work_finding(cmp) : "";

	append_sentences(&finding, speed_finding(cmp));
	if (!doubt_first)
		append_sentences(&finding, work_finding(cmp));
	return finding;
}
