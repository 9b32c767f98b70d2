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
	/* Of the workload, untraced */
	METRIC_ELAPSED,
	METRIC_RATE,
	NR_METRICS,
};

struct metric_row {
	const char *name; /* in CSV */
	const char *label; /* in tables */
	bool depends_on_clock;
	/* It comes from the timed events alone. The others depend on the count. */
	bool of_timed_events;
	bool is_percentile;
	/* It is made of durations that a probe took, and so has their resolution. */
	bool has_resolution;
	/* It varies by chance even on the instruction clock. */
	bool never_repeats;
	bool higher_is_better;
};

extern const struct metric_row metrics[NR_METRICS];

#endif
