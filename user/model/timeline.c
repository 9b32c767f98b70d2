// SPDX-License-Identifier: GPL-2.0-only
#include "model/recording.h"

static void halve(struct recording *rec)
{
	struct timeline *timeline = &rec->timeline;

	timeline->nr_intervals /= 2;
	timeline->halvings++;
	for (size_t i = 0; i < timeline->nr_intervals; i++) {
		timeline->ends_ns[i] = timeline->ends_ns[2 * i + 1];
		recording_for_each_series(rec, series)
			if (series->running_totals)
				series->running_totals[i] =
					series->running_totals[2 * i + 1];
	}
}

static void note_totals(struct series *series, size_t interval)
{
	struct interval_counts now = { .count = series->count };

	if (!series->running_totals)
		series->running_totals = xcalloc(MAX_INTERVALS, sizeof(now));
	for (int i = 0; i < NR_BUCKETS; i++)
		now.octaves[i ? 64 - __builtin_clzll(bucket_low(i)) : 0] +=
			series->hist.buckets[i];
	series->running_totals[interval] = now;
	/* The tracepoint source can take back a store that was under way. */
	while (interval--)
		series->running_totals[interval].count =
			MIN(series->running_totals[interval].count, now.count);
}

void timeline_add(struct recording *rec, uint64_t end_ns)
{
	struct timeline *timeline = &rec->timeline;

	if (!timeline->nr_intervals || timeline->ticks >> timeline->halvings) {
		if (timeline->nr_intervals == MAX_INTERVALS)
			halve(rec);
		timeline->nr_intervals++;
		timeline->ticks = 0;
	}
	timeline->ticks++;
	timeline->ends_ns[timeline->nr_intervals - 1] = end_ns;
	recording_for_each_series(rec, series)
		if (series->count || series->running_totals)
			note_totals(series, timeline->nr_intervals - 1);
}

struct interval_counts timeline_gain(const struct series *series,
				     size_t interval)
{
	struct interval_counts gain = {};

	if (series->running_totals)
		gain = series->running_totals[interval];
	if (series->running_totals && interval) {
		const struct interval_counts *before =
			&series->running_totals[interval - 1];

		gain.count -= before->count;
		for (int i = 0; i < NR_OCTAVES; i++)
			gain.octaves[i] -= before->octaves[i];
	}
	return gain;
}
