// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "model/hist.h"

uint64_t bucket_low(unsigned int bucket)
{
	unsigned int shift = bucket >> BUCKET_SUB_BITS;

	if (!shift)
		return bucket;
	shift--;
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

double hist_deviation(const struct hist *hist)
{
	double mean = hist_mean(hist), squares = 0, half_width;

	for (unsigned int i = bucket_of(hist->min); i <= bucket_of(hist->max);
	     i++)
		squares += (double)hist->buckets[i] *
			   pow(bucket_middle(hist, i, &half_width) - mean, 2);
	return sqrt(squares / (double)hist->timed);
}

bool hist_is_on_one_step(const struct hist *hist, uint64_t step_ns)
{
	double median = (double)hist_percentile(hist, 50), half_width;
	uint64_t a_step_away = 0;

	for (unsigned int i = bucket_of(hist->min); i <= bucket_of(hist->max);
	     i++) {
		double away =
			fabs(bucket_middle(hist, i, &half_width) - median);

		if (round(away / (double)step_ns) == 1)
			a_step_away += hist->buckets[i];
	}
	return 100 * a_step_away < hist->timed;
}

/* What the buckets alone say of the sum of some durations. */
struct rough_sum {
	double middle; /* if each lay in the middle of its bucket */
	double most_error;
	/* The squared error to expect. All in a bucket may be equal, so they err as one. */
	double variance;
};

static void rough_add(struct rough_sum *sum, uint64_t count, double middle,
		      double half_width)
{
	double error = (double)count * half_width;

	sum->middle += (double)count * middle;
	sum->most_error += error;
	sum->variance += error * error;
}

/*
 * The exact sum says how far the middles of all buckets are off together, but not
 * whose error that is. The kept and the dropped each get the part that their
 * buckets' width makes likely. So the mean is nearly exact when the dropped are
 * close by, and rests on the kept buckets alone when they are far out.
 */
double hist_trimmed_mean(const struct hist *hist, uint64_t dropped,
			 double *margin)
{
	struct rough_sum kept = {}, tail = {};
	uint64_t to_keep = hist->timed - dropped;
	double count = (double)to_keep, weight, correction;
	unsigned int last = bucket_of(hist->max);

	*margin = 0;
	if (!dropped)
		return hist_mean(hist);
	/* The very slowest is known exactly. */
	rough_add(&tail, 1, (double)hist->max, 0);
	for (unsigned int i = bucket_of(hist->min); i <= last; i++) {
		uint64_t all = hist->buckets[i] - (i == last),
			 keep = MIN(all, to_keep);
		double half_width, middle = bucket_middle(hist, i, &half_width);

		rough_add(&kept, keep, middle, half_width);
		rough_add(&tail, all - keep, middle, half_width);
		to_keep -= keep;
	}
	if (kept.variance == 0)
		return kept.middle / count;
	weight = kept.variance / (kept.variance + tail.variance);
	correction = weight * ((double)hist->sum - kept.middle - tail.middle);
	correction = fmin(fmax(correction, -kept.most_error), kept.most_error);
	*margin = sqrt(weight * tail.variance) / count;
	return (kept.middle + correction) / count;
}
