// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/metrics.h"

const struct metric_row metrics[NR_METRICS] = {
	[METRIC_COUNT] = { .name = "count", .label = "count" },
	[METRIC_SHARE] = { "share_pct", "share", .is_share = true },
	[METRIC_P50] = { "p50_ns", "raw p50", .depends_on_clock = true,
			 .of_timed_events = true, .is_percentile = true,
			 .has_resolution = true },
	[METRIC_P99] = { "p99_ns", "raw p99", .depends_on_clock = true,
			 .of_timed_events = true, .is_percentile = true,
			 .has_resolution = true, .never_repeats = true },
	[METRIC_MEAN] = { "net_mean_ns", "net mean", .depends_on_clock = true,
			  .of_timed_events = true, .has_resolution = true },
	[METRIC_ESTIMATE] = { "estimate_ns", "estimate",
			      .depends_on_clock = true, .never_repeats = true },
	[METRIC_TOTAL] = { "total_ns", "total time", .depends_on_clock = true,
			   .has_resolution = true },
	[METRIC_ON_PATH] = { "on_recorded_path_pct", "on path",
			     .is_share = true },
	[METRIC_COPY] = { "copy_ns", "copy", .depends_on_clock = true },
	[METRIC_DESTROY] = { "destroy_ns", "destroy",
			     .depends_on_clock = true },
	[METRIC_LOOKUP] = { "lookup_ns", "lookup", .depends_on_clock = true },
	[METRIC_ITERATION] = { "iteration_ns", "iteration",
			       .depends_on_clock = true },
	[METRIC_GAP_SEARCH] = { "gap_search_ns", "gap search",
				.depends_on_clock = true },
	[METRIC_NODES_ALLOCATED] = { .name = "nodes_allocated",
				     .label = "allocated" },
	[METRIC_LIVE_NODES] = { .name = "live_nodes", .label = "live nodes" },
	[METRIC_LIVE_BYTES] = { .name = "live_bytes", .label = "live bytes" },
	[METRIC_LEAF_FILL] = { .name = "leaf_fill_pct", .label = "leaf fill" },
	[METRIC_HEIGHT] = { .name = "height", .label = "height" },
	[METRIC_OWN_RATE] = { "rate", "own rate", .depends_on_clock = true,
			      .is_rate = true },
	[METRIC_BENCH_RATE] = { "ops_per_s", "ops/s", .depends_on_clock = true,
				.is_rate = true },
	[METRIC_STORE_RATE] = { "stores_per_s", "stores/s",
				.depends_on_clock = true, .is_rate = true },
	[METRIC_CPU] = { "untraced_cpu_ns", "CPU time",
			 .depends_on_clock = true, .is_of_whole_run = true },
	[METRIC_ELAPSED] = { "untraced_ns", "wall time",
			     .depends_on_clock = true,
			     .is_of_whole_run = true },
};

double metric_cost(enum metric metric, double value)
{
	return metrics[metric].is_rate ? NSEC_PER_SEC / value : value;
}

double metric_cost_change(enum metric metric, double percent)
{
	return metrics[metric].is_rate ? 100 * (100 / (100 + percent) - 1) :
					 percent;
}
