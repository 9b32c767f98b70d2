/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_SAMPLE_H
#define ANALYSIS_SAMPLE_H

/* Statistics on two samples of runs. */

#include "base/base.h"

/* The standard deviations on each side of a 95% interval. */
#define Z_975 1.959963984540054

struct sample {
	double *values;
	size_t count;
};

void sample_add(struct sample *sample, double value);
/* NAN if it is empty. */
double sample_mean(const struct sample *sample);
/* Needs two values or more. */
double sample_variance(const struct sample *sample);
/* The same, but larger for few values, so that a normal test is about Student's t. */
double sample_variance_of_few(const struct sample *sample);
/* The rest need sorted samples that are not empty. */
void sample_sort(struct sample *sample);
double sample_median(const struct sample *sample);
double sample_lowest(const struct sample *sample);
double sample_highest(const struct sample *sample);

/*
 * The two-sided Mann-Whitney test, as SciPy does it by default: exact if a sample
 * has at most 8 values and none are tied, else normal with both corrections.
 */
double mann_whitney(const struct sample *a, const struct sample *b);
/* What that gives for untied samples of these sizes that do not overlap. */
double mann_whitney_least(size_t a, size_t b);

/* Two-sided, for so many pairs that went up and so many that went down. */
double sign_test(size_t up, size_t down);

/* The 95% Hodges-Lehmann interval of @b less @a. False if there are too few. */
bool shift_interval(const struct sample *a, const struct sample *b, double *low,
		    double *high);

/*
 * Student's two-sided test, for samples of two or more whose values are near normal.
 * @rounding is a variance that the values have, but are too coarse to show. Returns
 * the p-value, and sets @margin to half the 95% interval of the means' difference.
 */
double t_test(const struct sample *a, const struct sample *b, double rounding,
	      double *margin);

/* Replaces p-values with Holm's adjusted ones. */
void holm(double **p, size_t count);

#endif
