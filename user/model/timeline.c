// SPDX-License-Identifier: GPL-2.0-only
#include "model/recording.h"

static void join_intervals_in_pairs(struct recording *rec)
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

static unsigned int octave_of(uint64_t ns)
{
	return ns ? 64 - __builtin_clzll(ns) : 0;
}

static void note_totals(struct series *series, size_t interval)
{
	struct interval_counts now = { .count = series->count };

	if (!series->running_totals)
		series->running_totals = xcalloc(MAX_INTERVALS, sizeof(now));
	for (int i = 0; i < NR_BUCKETS; i++)
		now.octaves[octave_of(bucket_low(i))] +=
			series->hist.buckets[i];
	series->running_totals[interval] = now;
	/*
	 * A count can fall: tracepoints may count a store that is under way on one
	 * path, and later on another. No interval may then gain less than nothing.
	 */
	while (interval--)
		series->running_totals[interval].count =
			MIN(series->running_totals[interval].count, now.count);
}

void timeline_add(struct recording *rec, uint64_t end_ns)
{
	struct timeline *timeline = &rec->timeline;
	bool last_is_full = timeline->ticks >= 1ULL << timeline->halvings;

	if (!timeline->nr_intervals || last_is_full) {
		if (timeline->nr_intervals == MAX_INTERVALS)
			join_intervals_in_pairs(rec);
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
