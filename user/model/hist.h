/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_HIST_H
#define MODEL_HIST_H

#include "base/base.h"
#include "model/buckets.h"

/* Raw durations in nanoseconds. All zeros is the empty histogram. */
struct hist {
	uint64_t timed; /* the sum of the buckets */
	uint64_t sum, min, max;
	uint64_t buckets[NR_BUCKETS];
};

/* A bucket holds the durations from its low to its high edge, inclusive. */
uint64_t bucket_low(unsigned int bucket);
uint64_t bucket_high(unsigned int bucket);

void hist_merge(struct hist *into, const struct hist *from);
/* Makes the sum and the extremes agree with buckets that were read as they grew. */
void hist_settle(struct hist *hist);
/* What was added after @before. Its minimum and maximum are bucket edges. */
void hist_since(struct hist *change, const struct hist *now,
		const struct hist *before);

/*
 * The nearest-rank percentile (0 to 100) of a histogram that is not empty: an
 * estimate within its bucket, and within the exact minimum and maximum.
 */
uint64_t hist_percentile(const struct hist *hist, double percent);
double hist_mean(const struct hist *hist);
/* The standard deviation, with each duration at the middle of its bucket. */
double hist_deviation(const struct hist *hist);
/*
 * Whether under 1% lie one step of a coarse clock from the median. A loop that keeps
 * time with the clock reads the same each time, so their mean may be a step off.
 */
bool hist_is_on_one_step(const struct hist *hist, uint64_t step_ns);
/*
 * The mean of all but the @dropped slowest, which must leave some. It is never off
 * by more than the width of the buckets that are kept, whatever is dropped.
 * @margin says by about how much it can be.
 */
double hist_trimmed_mean(const struct hist *hist, uint64_t dropped,
			 double *margin);

#endif
