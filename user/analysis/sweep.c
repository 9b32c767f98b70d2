// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/sample.h"
#include "analysis/sweep.h"

/* Other trees are the workload's own if they have so many times the stores. */
#define OTHER_TREES_DOMINATE 4

static void add_caveats(struct store_caveats *sum, struct store_caveats more)
{
	sum->lower_bound |= more.lower_bound;
	sum->unresolved |= more.unresolved;
	sum->has_loss |= more.has_loss;
}

static enum tree_kind choose_trees(const struct run_summaries *runs)
{
	double stores[NR_TREE_KINDS] = {};

	for_each_run(runs, run)
		for (int kind = 0; kind < NR_TREE_KINDS; kind++)
			for_each_in(count, run->paths[kind], MAX_PATHS)
				stores[kind] += *count;
	return stores[OTHER_TREES] >
			       OTHER_TREES_DOMINATE * stores[ADDRESS_SPACES] ?
		       OTHER_TREES :
		       ADDRESS_SPACES;
}

static double median_cost(const struct run_summaries *runs, enum metric metric)
{
	struct sample costs = {};
	double median;

	for_each_run(runs, run)
		if (!isnan(run->figures[metric]))
			sample_add(&costs,
				   metric_cost(metric, run->figures[metric]));
	sample_sort(&costs);
	median = costs.count ? sample_median(&costs) : NAN;
	free(costs.values);
	return median;
}

/* Of @runs, which all have the same layout. */
static struct layout_figures figures_of(const struct run_summaries *runs,
					enum tree_kind trees)
{
	struct layout_figures layout = { .padding = runs->runs->layout,
					 .runs = runs->count };
	double count = (double)runs->count;

	for (enum metric metric = 0; metric < NR_METRICS; metric++)
		layout.costs[metric] = median_cost(runs, metric);
	for_each_run(runs, run) {
		add_caveats(&layout.caveats, run->caveats);
		layout.padding_stores += run->padding_stores / count;
		for (int path = 0; path < MAX_PATHS; path++)
			layout.paths[path] += run->paths[trees][path] / count;
	}
	return layout;
}

static bool all_have(const struct sweep *sweep, enum metric metric)
{
	for_each_layout(sweep, layout)
		if (isnan(layout->costs[metric]))
			return false;
	return true;
}

void sweeps_share_metric(struct sweep *base, struct sweep *new)
{
	base->metric = new->metric = METRIC_TOTAL;
	for_each_workload_metric(metric) {
		if (all_have(base, metric) && all_have(new, metric)) {
			base->metric = new->metric = metric;
			return;
		}
	}
}

static int by_layout(const void *a, const void *b)
{
	return COMPARE(((const struct run_summary *)a)->layout,
		       ((const struct run_summary *)b)->layout);
}

struct sweep sweep_make(struct run_summaries *runs, const struct work *work)
{
	struct sweep sweep = { .trees = choose_trees(runs),
			       .is_for_equal_work = work->unit != PER_RUN &&
						    !work->stores_are_fixed };
	struct run_summaries sorted = {};

	work_apply(work, runs);
	for_each_run(runs, run)
		if (run->layout >= 0)
			*APPEND(sorted.runs, sorted.count) = *run;
	SORT(sorted.runs, sorted.count, by_layout);
	for (size_t first = 0, end = 0; first < sorted.count; first = end) {
		struct run_summaries alike = { &sorted.runs[first], 0 };

		while (end < sorted.count &&
		       sorted.runs[end].layout == alike.runs->layout)
			end++;
		alike.count = end - first;
		*APPEND(sweep.layouts, sweep.count) =
			figures_of(&alike, sweep.trees);
	}
	free(sorted.runs);
	sweeps_share_metric(&sweep, &sweep);
	return sweep;
}

struct sweep sweep_make_alone(struct run_summaries *runs)
{
	struct work work = work_find(runs, NULL,
				     (struct work_conditions){
					     .same_command = true,
					     .stores_compare = true,
				     });

	return sweep_make(runs, &work);
}

const struct layout_figures *sweep_find(const struct sweep *sweep,
					int64_t padding)
{
	for_each_layout(sweep, layout)
		if (layout->padding == padding)
			return layout;
	return NULL;
}

struct layout_figures sweep_mean(const struct sweep *sweep)
{
	struct layout_figures mean = { .padding = -1 };
	double count = (double)sweep->count;

	for_each_layout(sweep, layout) {
		add_caveats(&mean.caveats, layout->caveats);
		for (enum metric metric = 0; metric < NR_METRICS; metric++)
			mean.costs[metric] += layout->costs[metric] / count;
		for (int path = 0; path < MAX_PATHS; path++)
			mean.paths[path] += layout->paths[path] / count;
	}
	return mean;
}

double layout_cost(const struct sweep *sweep,
		   const struct layout_figures *layout)
{
	return layout ? layout->costs[sweep->metric] : NAN;
}

double layout_stores(const struct layout_figures *layout)
{
	double stores = 0;

	for_each_in(count, layout->paths, MAX_PATHS)
		stores += *count;
	return stores;
}

double layout_share(const struct layout_figures *layout, int path)
{
	return layout->paths[path] > 0 ?
		       layout->paths[path] / layout_stores(layout) :
		       0;
}
