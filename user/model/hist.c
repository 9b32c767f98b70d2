// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "model/hist.h"

uint64_t bucket_low(unsigned int bucket)
{
	unsigned int shift = bucket >> BUCKET_SUB_BITS;

	if (!shift--)
		return bucket;
	return (uint64_t)(bucket - (shift << BUCKET_SUB_BITS)) << shift;
}

uint64_t bucket_high(unsigned int bucket)
{
	return bucket + 1 < NR_BUCKETS ? bucket_low(bucket + 1) - 1 :
					 UINT64_MAX;
}

void hist_merge(struct hist *into, const struct hist *from)
{
	if (!from->timed)
		return;
	into->min = into->timed ? MIN(into->min, from->min) : from->min;
	into->max = MAX(into->max, from->max);
	into->timed += from->timed;
	into->sum += from->sum;
	for (int i = 0; i < NR_BUCKETS; i++)
		into->buckets[i] += from->buckets[i];
}

void hist_settle(struct hist *hist)
{
	unsigned __int128 least = 0, most = 0;
	bool first = true;
	uint64_t max = 0;

	for (int i = 0; i < NR_BUCKETS; i++) {
		if (!hist->buckets[i])
			continue;
		if (first)
			hist->min = MIN(MAX(hist->min, bucket_low(i)),
					bucket_high(i));
		first = false;
		max = MIN(MAX(hist->max, bucket_low(i)), bucket_high(i));
		least += (unsigned __int128)hist->buckets[i] * bucket_low(i);
		most += (unsigned __int128)hist->buckets[i] * bucket_high(i);
	}
	hist->max = max;
	hist->min = MIN(hist->min, max);
	hist->sum = MIN(MAX(hist->sum, least), most);
}

void hist_since(struct hist *change, const struct hist *now,
		const struct hist *before)
{
	*change = (struct hist){ .sum = now->sum - before->sum };
	for (int i = 0; i < NR_BUCKETS; i++) {
		change->buckets[i] = now->buckets[i] - before->buckets[i];
		if (!change->buckets[i])
			continue;
		if (!change->timed)
			change->min = MAX(bucket_low(i), now->min);
		change->max = MIN(bucket_high(i), now->max);
		change->timed += change->buckets[i];
	}
}

static double bucket_middle(const struct hist *hist, unsigned int bucket,
			    double *half_width)
{
	double low = (double)MAX(bucket_low(bucket), hist->min),
	       high = (double)MIN(bucket_high(bucket), hist->max);

	*half_width = (high - low) / 2;
	return low + *half_width;
}

/* If the bucket holds nearly everything, the exact sum says where in it they lie. */
static uint64_t bucket_estimate(const struct hist *hist, unsigned int bucket)
{
	double rest = 0, doubt = 0, count = (double)hist->buckets[bucket],
	       half_width, middle;

	for (unsigned int i = bucket_of(hist->min); i <= bucket_of(hist->max);
	     i++) {
		if (i == bucket || !hist->buckets[i])
			continue;
		rest += (double)hist->buckets[i] *
			bucket_middle(hist, i, &half_width);
		doubt += (double)hist->buckets[i] * half_width;
	}
	middle = bucket_middle(hist, bucket, &half_width);
	if (doubt < count * half_width / 2)
		middle = fmin(fmax(((double)hist->sum - rest) / count,
				   middle - half_width),
			      middle + half_width);
	return (uint64_t)(middle + 0.5);
}

uint64_t hist_percentile(const struct hist *hist, double percent)
{
	/* In millionths, so that 99.9% of 1,000 is 999 and not a hair more. */
	unsigned __int128 scaled =
		(unsigned __int128)hist->timed * llround(percent * 1e4);
	uint64_t rank = (scaled + 999999) / 1000000, seen = 0;
	unsigned int bucket = 0;

	if (rank >= hist->timed)
		return hist->max;
	if (rank <= 1)
		return hist->min;
	while (bucket < NR_BUCKETS - 1 &&
	       (seen += hist->buckets[bucket]) < rank)
		bucket++;
	return bucket_estimate(hist, bucket);
}

double hist_mean(const struct hist *hist)
{
	return (double)hist->sum / (double)hist->timed;
}
