// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "trace/probe/cost.h"

#define LEAST_READINGS 50

/* Cold caches and interrupts only ever add. */
static uint64_t lower_quartile(const struct hist *readings)
{
	uint64_t ns = hist_percentile(readings, 25);

	/* A percentile is only as exact as its bucket, and the minimum is exact. */
	return bucket_of(ns) == bucket_of(readings->min) ? readings->min : ns;
}

/*
 * On a coarse clock a cost of 2.3 steps reads as 2 or as 3, and the quartile is 2.
 * The mean is 2.3. Readings over a step above the quartile were disturbed.
 */
static void average_over_steps(struct calibration *cost,
			       const struct hist *readings, uint64_t step_ns)
{
	uint64_t longest = bucket_high(bucket_of(cost->ns)) + step_ns + 1;
	uint64_t kept = 0;
	double of_buckets, mean;

	for (unsigned int i = 0; i <= bucket_of(longest); i++)
		kept += readings->buckets[i];
	mean = hist_trimmed_mean(readings, readings->timed - kept, &of_buckets);
	cost->ns = llround(mean);
	/* Rounding to a step has a standard deviation of half a step at most. */
	cost->margin_ns = llround(
		ceil((double)step_ns / sqrt((double)kept) + of_buckets));
	if (hist_is_on_one_step(readings, step_ns))
		cost->margin_ns = step_ns;
}

struct calibration cost_from_readings(const struct hist *readings,
				      uint64_t step_ns)
{
	struct calibration cost = { .done = true };

	if (readings->timed < LEAST_READINGS)
		return (struct calibration){};
	cost.ns = lower_quartile(readings);
	cost.jitter_ns =
		hist_percentile(readings, 75) - hist_percentile(readings, 25);
	/* Where the readings spread over several steps, rounding is the lesser error. */
	if (step_ns > 1 && cost.jitter_ns < 2 * step_ns - 1)
		average_over_steps(&cost, readings, step_ns);
	return cost;
}
