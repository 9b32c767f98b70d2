// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "unit.h"

#include "model/recording.h"
#include "view/text/histogram.h"

#define SAMPLES 2000

/* As bpf/tally.h does. */
static void hist_add(struct hist *hist, uint64_t ns)
{
	if (!hist->timed++ || ns < hist->min)
		hist->min = ns;
	hist->max = MAX(hist->max, ns);
	hist->sum += ns;
	hist->buckets[bucket_of(ns)]++;
}

static uint64_t any_duration(uint64_t *seed)
{
	return random_next(seed) >> (28 + random_next(seed) % 36);
}

static int ascending(const void *a, const void *b)
{
	return (*(uint64_t *)a > *(uint64_t *)b) -
	       (*(uint64_t *)a < *(uint64_t *)b);
}

static void buckets_tile_the_scale(void **state)
{
	assert_int_equal(bucket_low(0), 0);
	assert_true(bucket_low(NR_BUCKETS - 1) > 60 * NSEC_PER_SEC);
	for (unsigned int i = 0; i < NR_BUCKETS; i++) {
		assert_int_equal(bucket_of(bucket_low(i)), i);
		assert_int_equal(bucket_of(bucket_high(i)), i);
		if (i < NR_BUCKETS - 1)
			assert_true((bucket_high(i) - bucket_low(i)) * 32 <=
				    bucket_low(i));
	}
}

static void percentiles_match_sorted_samples(void **state)
{
	for (uint64_t round = 0; round < 50; round++) {
		uint64_t seed = round, samples[SAMPLES];
		size_t count = 1 + random_next(&seed) % SAMPLES;
		struct hist hist = {};

		for (size_t i = 0; i < count; i++)
			hist_add(&hist, samples[i] = any_duration(&seed));
		qsort(samples, count, sizeof(*samples), ascending);
		for (size_t percent = 1; percent <= 100; percent++) {
			uint64_t truth =
				samples[(count * percent + 99) / 100 - 1];

			assert_in_range(hist_percentile(&hist, (double)percent),
					truth - truth / 32, truth + truth / 32);
		}
	}
}

static double mean_of_first(const uint64_t *sorted, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += (double)sorted[i];
	return sum / (double)count;
}

static void no_outlier_moves_a_trimmed_mean_past_a_bucket(void **state)
{
	for (uint64_t round = 0; round < 500; round++) {
		uint64_t seed = round, samples[SAMPLES];
		uint64_t usual = 64 + random_next(&seed) % 5000;
		uint64_t spread = round % 2 ? 1 : usual;
		uint64_t outlier = (2 * usual) << round % 30;
		size_t dropped = SAMPLES / 100,
		       outliers = random_next(&seed) % (dropped + 1);
		struct hist hist = {};
		double truth, margin;

		for (size_t i = 0; i < SAMPLES; i++) {
			samples[i] =
				i < outliers ?
					outlier + random_next(&seed) % outlier :
					usual + random_next(&seed) % spread;
			hist_add(&hist, samples[i]);
		}
		qsort(samples, SAMPLES, sizeof(*samples), ascending);
		truth = mean_of_first(samples, SAMPLES - dropped);
		assert_true(fabs(hist_trimmed_mean(&hist, dropped, &margin) -
				 truth) <= truth / 64);
	}
}

/* As on the instruction clock: one cost, a faster case, and some timer ticks. */
static void a_trimmed_mean_is_finer_than_its_bucket(void **state)
{
	for (uint64_t usual = 1024; usual < 1100; usual++) {
		struct hist hist = {};
		uint64_t seed = usual;
		double margin;

		hist_add(&hist, usual - 500);
		for (size_t i = 1; i < SAMPLES; i++)
			hist_add(&hist,
				 i > 15 ? usual :
					  5000 + random_next(&seed) % 9000);
		assert_true(
			fabs(hist_trimmed_mean(&hist, SAMPLES / 100, &margin) -
			     (double)usual) < 1);
		assert_true(margin < 1);
	}
}

static void merging_equals_adding(void **state)
{
	for (uint64_t round = 0; round < 200; round++) {
		struct hist whole = {}, parts[3] = {}, merged = {}, rest;
		uint64_t seed = round;

		for (uint64_t i = 0; i < round; i++) {
			uint64_t ns = any_duration(&seed);

			hist_add(&whole, ns);
			hist_add(&parts[random_next(&seed) % 3], ns);
		}
		for (int i = 0; i < 3; i++)
			hist_merge(&merged, &parts[(round + i) % 3]);
		assert_memory_equal(&merged, &whole, sizeof(whole));
		hist_merge(&parts[1], &parts[2]);
		hist_since(&rest, &whole, &parts[1]);
		assert_memory_equal(rest.buckets, parts[0].buckets,
				    sizeof(rest.buckets));
	}
}

static void bars_count_what_their_edges_say(void **state)
{
	uint64_t seed = 1, samples[SAMPLES], total = 0;
	struct hist hist = {};
	struct bar bars[10];
	size_t count;

	for (size_t i = 0; i < SAMPLES; i++)
		hist_add(&hist, samples[i] = i ? any_duration(&seed) :
						 500 * NSEC_PER_SEC);
	count = histogram_bars(&hist, bars, ARRAY_SIZE(bars));
	for (struct bar *bar = bars; bar < bars + count; bar++) {
		uint64_t within = 0;

		for (size_t i = 0; i < SAMPLES; i++)
			within += samples[i] >= bar->low &&
				  samples[i] <= bar->high;
		assert_int_equal(bar->count, within);
		total += within;
	}
	assert_int_equal(total, SAMPLES);
}

static void a_long_timeline_stays_bounded_and_whole(void **state)
{
	struct recording *rec = recording_create();
	struct series *series =
		recording_series(rec, &(struct series_key){ .engine = "a" });

	for (uint64_t tick = 1; tick <= 1001; tick++) {
		series->count++;
		hist_add(&series->hist, 1024);
		timeline_add(rec, tick);
	}
	assert_int_equal(rec->timeline.nr_intervals, 126);
	for (size_t i = 0; i < 126; i++) {
		assert_int_equal(rec->timeline.ends_ns[i],
				 MIN(8 * (i + 1), 1001));
		assert_int_equal(timeline_gain(series, i).count,
				 i < 125 ? 8 : 1);
		assert_int_equal(timeline_gain(series, i).octaves[11],
				 i < 125 ? 8 : 1);
	}
	recording_destroy(rec);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(buckets_tile_the_scale),
		cmocka_unit_test(percentiles_match_sorted_samples),
		cmocka_unit_test(no_outlier_moves_a_trimmed_mean_past_a_bucket),
		cmocka_unit_test(a_trimmed_mean_is_finer_than_its_bucket),
		cmocka_unit_test(merging_equals_adding),
		cmocka_unit_test(bars_count_what_their_edges_say),
		cmocka_unit_test(a_long_timeline_stays_bounded_and_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
