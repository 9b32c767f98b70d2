// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/metrics.h"

const struct metric_row metrics[NR_METRICS] = {
	[METRIC_COUNT] = { .name = "count", .label = "count" },
	[METRIC_SHARE] = { .name = "share_pct", .label = "share" },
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
	[METRIC_ELAPSED] = { "untraced_ns", "time", .depends_on_clock = true },
	[METRIC_RATE] = { "ops_per_s", "ops/s", .depends_on_clock = true,
			  .higher_is_better = true },
};
