/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_SWEEP_H
#define ANALYSIS_SWEEP_H

/* A layout sweep: runs of one command, with different numbers of padding VMAs. */

#include "analysis/work.h"

/* The runs that had one layout. */
struct layout_figures {
	int64_t padding; /* -1 in the mean of all layouts */
	size_t runs;
	/* Their medians, each as a cost in nanoseconds; or NAN. */
	double costs[NR_METRICS];
	/* Their mean stores, to the sweep's kind of tree; and how many made the padding */
	double paths[MAX_PATHS], padding_stores;
	struct store_caveats caveats;
};

struct sweep {
	struct layout_figures *layouts; /* by padding */
	size_t count;
	/* The best measure of a layout's cost that all have; else METRIC_TOTAL. */
	enum metric metric;
	enum tree_kind trees;
	bool is_for_equal_work; /* its total times are, and not for a run */
};

#define for_each_layout(sweep, each) \
	for_each_in(each, (sweep)->layouts, (sweep)->count)

/*
 * First scales @runs to equal work. It leaves out those that have no layout.
 * The caller frees the layouts.
 */
struct sweep sweep_make(struct run_summaries *runs, const struct work *work);
/* The same for runs that are compared with no others. */
struct sweep sweep_make_alone(struct run_summaries *runs);
/* Gives two sweeps that are shown together the same metric. */
void sweeps_share_metric(struct sweep *base, struct sweep *new);

const struct layout_figures *sweep_find(const struct sweep *sweep,
					int64_t padding);
/* The mean of the layouts, of which there must be some. */
struct layout_figures sweep_mean(const struct sweep *sweep);

/* By the sweep's metric; NAN for NULL. */
double layout_cost(const struct sweep *sweep,
		   const struct layout_figures *layout);
double layout_stores(const struct layout_figures *layout);
/* From 0 to 1. */
double layout_share(const struct layout_figures *layout, int path);

#endif
