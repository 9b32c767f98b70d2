// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/sample.h"

#define MAX_EXACT 8

void sample_add(struct sample *sample, double value)
{
	/* Doubling keeps a thousand runs linear. */
	if (!(sample->count & (sample->count - 1)))
		sample->values = xreallocarray(
			sample->values, 2 * sample->count, sizeof(value));
	sample->values[sample->count++] = value;
}

double sample_mean(const struct sample *sample)
{
	double sum = 0;

	for (size_t i = 0; i < sample->count; i++)
		sum += sample->values[i];
	return sample->count ? sum / (double)sample->count : NAN;
}

double sample_variance(const struct sample *sample)
{
	double mean = sample_mean(sample), sum = 0;

	for (size_t i = 0; i < sample->count; i++)
		sum += pow(sample->values[i] - mean, 2);
	return sum / (double)(sample->count - 1);
}

double sample_variance_of_few(const struct sample *sample)
{
	double freedom = (double)sample->count - 1;

	return sample_variance(sample) * (1 + 20 / (freedom * freedom));
}

static int ascending(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

void sample_sort(struct sample *sample)
{
	SORT(sample->values, sample->count, ascending);
}

double sample_lowest(const struct sample *sample)
{
	return sample->values[0];
}

double sample_highest(const struct sample *sample)
{
	return sample->values[sample->count - 1];
}

double sample_median(const struct sample *sample)
{
	return (sample->values[(sample->count - 1) / 2] +
		sample->values[sample->count / 2]) /
	       2;
}

/* P(U <= u) for each u: from the coefficients of a Gaussian binomial. The caller frees it. */
static double *exact_distribution(size_t a, size_t b)
{
	size_t few = MIN(a, b), many = MAX(a, b), top = a * b;
	double *ways = xcalloc(top + 1, sizeof(*ways));

	ways[0] = 1;
	for (size_t i = 1; i <= few; i++) {
		for (size_t u = top; u >= many + i; u--)
			ways[u] -= ways[u - many - i];
		for (size_t u = i; u <= top; u++)
			ways[u] += ways[u - i];
		for (size_t u = 0; u <= top; u++)
			ways[u] *= (double)i / (double)(many + i);
	}
	for (size_t u = 1; u <= top; u++)
		ways[u] += ways[u - 1];
	return ways;
}

/* @u is the lesser U, and @ties the sum of t^3 - t over groups of equal values. */
static double p_value(size_t a, size_t b, double u, double ties)
{
	double pairs = (double)a * (double)b, n = (double)(a + b), variance, p;

	if (ties == 0 && MIN(a, b) <= MAX_EXACT) {
		double *below = exact_distribution(a, b);

		p = 2 * below[(size_t)u];
		free(below);
		return fmin(p, 1);
	}
	variance = pairs / 12 * (n + 1 - ties / (n * (n - 1)));
	return variance > 1e-9 ?
		       fmin(erfc((pairs / 2 - u - 0.5) / sqrt(2 * variance)),
			    1) :
		       1;
}

double mann_whitney(const struct sample *a, const struct sample *b)
{
	double u = 0, ties = 0;
	size_t i = 0, j = 0;

	while (i < a->count || j < b->count) {
		double value = fmin(i < a->count ? a->values[i] : INFINITY,
				    j < b->count ? b->values[j] : INFINITY);
		double below = (double)j, in_a = 0, in_b = 0;

		for (; i < a->count && a->values[i] == value; i++)
			in_a++;
		for (; j < b->count && b->values[j] == value; j++)
			in_b++;
		u += in_a * (below + in_b / 2);
		ties += pow(in_a + in_b, 3) - (in_a + in_b);
	}
	return p_value(a->count, b->count,
		       fmin(u, (double)a->count * (double)b->count - u), ties);
}

double mann_whitney_least(size_t a, size_t b)
{
	return p_value(a, b, 0, 0);
}

double sign_test(size_t up, size_t down)
{
	double n = (double)(up + down), tail = 0;

	for (size_t i = 0; i <= MIN(up, down); i++)
		tail += exp(lgamma(n + 1) - lgamma((double)i + 1) -
			    lgamma(n - (double)i + 1) - n * M_LN2);
	return fmin(2 * tail, 1);
}

/* How many of the differences b - a are at most @bound, and the greatest of them. */
static size_t differences_within(const struct sample *a, const struct sample *b,
				 double bound, double *greatest)
{
	size_t count = 0, j = 0;

	*greatest = -INFINITY;
	for (size_t i = 0; i < a->count; i++) {
		while (j < b->count && b->values[j] - a->values[i] <= bound)
			j++;
		if (j)
			*greatest = fmax(*greatest,
					 b->values[j - 1] - a->values[i]);
		count += j;
	}
	return count;
}

/* By bisection, as there may be a million differences. @rank starts at 1. */
static double nth_difference(const struct sample *a, const struct sample *b,
			     size_t rank)
{
	double low = b->values[0] - a->values[a->count - 1],
	       high = b->values[b->count - 1] - a->values[0], greatest;

	if (differences_within(a, b, low, &greatest) >= rank)
		return low;
	for (int step = 0; step < 48; step++) {
		double middle = (low + high) / 2;

		if (differences_within(a, b, middle, &greatest) >= rank)
			high = greatest;
		else
			low = middle;
	}
	return high;
}

bool shift_interval(const struct sample *a, const struct sample *b, double *low,
		    double *high)
{
	size_t pairs = a->count * b->count, rank = 0;

	if (MIN(a->count, b->count) <= MAX_EXACT) {
		double *below = exact_distribution(a->count, b->count);

		while (below[rank] <= 0.025)
			rank++;
		free(below);
	} else {
		rank = (size_t)((double)pairs / 2 + 0.5 -
				Z_975 * sqrt((double)pairs *
					     (double)(a->count + b->count + 1) /
					     12));
	}
	if (!rank)
		return false;
	*low = nth_difference(a, b, rank);
	*high = nth_difference(a, b, pairs + 1 - rank);
	return true;
}

static int ascending_targets(const void *a, const void *b)
{
	return ascending(*(double *const *)a, *(double *const *)b);
}

void holm(double **p, size_t count)
{
	double least = 0;

	SORT(p, count, ascending_targets);
	for (size_t i = 0; i < count; i++)
		*p[i] = least =
			fmax(least, fmin(*p[i] * (double)(count - i), 1));
}

/* The chance of lying beyond +-@t: Abramowitz and Stegun, 26.7.3 and 26.7.4. */
static double t_tails(double t, size_t freedom)
{
	double angle = atan(t / sqrt((double)freedom)), cosine = cos(angle);
	double term = freedom % 2 ? cosine : 1, sum = 0;

	for (size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
		sum += term;
		term *= cosine * cosine * (double)(power + 1) /
			(double)(power + 2);
	}
	sum *= sin(angle);
	return fmax(1 - (freedom % 2 ? (angle + sum) * M_2_PI : sum), 0);
}

static double t_975(size_t freedom)
{
	double low = Z_975, high = 13;

	while (high - low > 1e-9) {
		double middle = (low + high) / 2;

		*(t_tails(middle, freedom) > 0.05 ? &low : &high) = middle;
	}
	return high;
}

double t_test(const struct sample *a, const struct sample *b, double rounding,
	      double *margin)
{
	size_t freedom = a->count + b->count - 2;
	double difference = fabs(sample_mean(b) - sample_mean(a));
	double variance = (sample_variance(a) * (double)(a->count - 1) +
			   sample_variance(b) * (double)(b->count - 1)) /
			  (double)freedom;
	double error = sqrt((variance + rounding) *
			    (1 / (double)a->count + 1 / (double)b->count));

	*margin = t_975(freedom) * error;
	return difference > 0 ? t_tails(difference / error, freedom) : 1;
}
