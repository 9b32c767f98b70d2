/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_METRICS_H
#define ANALYSIS_METRICS_H

/* The figures that a comparison takes from each run. */

#include "base/base.h"

/* In the order in which they are shown. */
enum metric {
	METRIC_COUNT,
	METRIC_SHARE,
	METRIC_P50,
	METRIC_P99,
	METRIC_MEAN,
	METRIC_ESTIMATE, /* the mean from sampling, of a path that has no durations */
	METRIC_TOTAL,
	/* Of a replay: */
	METRIC_ON_PATH, /* the share of stores that took the recorded path */
	METRIC_COPY,
	METRIC_DESTROY,
	METRIC_LOOKUP,
	METRIC_ITERATION,
	METRIC_GAP_SEARCH,
	/* Of a footprint: */
	METRIC_NODES_ALLOCATED,
	METRIC_LIVE_NODES,
	METRIC_LIVE_BYTES,
	METRIC_LEAF_FILL,
	METRIC_HEIGHT,
	/* Of the whole workload, the best measure of its speed first: */
	METRIC_OWN_RATE, /* what it printed in its untraced run, for --rate */
	METRIC_BENCH_RATE, /* the same of "maplescope bench" */
	METRIC_STORE_RATE, /* the traced run's stores in a second of its own CPU time */
	METRIC_CPU, /* of the untraced run */
	METRIC_ELAPSED, /* the same by the wall clock */
	NR_METRICS,
};

#define for_each_memory_metric(each)                    \
	for (enum metric each = METRIC_NODES_ALLOCATED; \
	     (each) <= METRIC_HEIGHT; (each)++)
#define for_each_workload_metric(each) \
	for (enum metric each = METRIC_OWN_RATE; (each) < NR_METRICS; (each)++)

struct metric_row {
	const char *name; /* in CSV */
	const char *label; /* in tables */
	bool depends_on_clock;
	/* It comes from the timed events alone. The others depend on the count. */
	bool of_timed_events;
	bool is_percentile;
	/* A percentage of the events. */
	bool is_share;
	/* It is made of durations that a probe took, and so has their resolution. */
	bool has_resolution;
	/* It varies by chance even on the instruction clock. */
	bool never_repeats;
	/* So much a second. Higher is better, and the cost is its inverse. */
	bool is_rate;
	/* The time of a whole untraced run, whose amount of work is not known. */
	bool is_of_whole_run;
};

extern const struct metric_row metrics[NR_METRICS];

/* A figure as a cost in nanoseconds, or the other way round. */
double metric_cost(enum metric metric, double value);
/* The same for a change, in percent. */
double metric_cost_change(enum metric metric, double percent);

#endif
