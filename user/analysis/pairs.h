/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_PAIRS_H
#define ANALYSIS_PAIRS_H

/* Two sweeps of the same layouts, compared layout by layout. */

#include "analysis/comparison.h"

/* A cost in each layout, the new side's against the base's. Changes are in percent. */
struct paired_change {
	double means[NR_SIDES];
	/* The least and the most that it is with one layout left out. */
	double least, most;
	double low, high; /* those, with room for the noise */
	double p; /* of a sign test; 1 if most layouts moved against the mean */
	int64_t weightiest; /* the padding of the layout that moves it most */
	double without_weightiest; /* the change without that layout */
};

bool sweeps_are_paired(const struct comparison *cmp);

/* @costs has a value for each of the paired layouts, in their order. */
struct paired_change pairs_compare(const struct comparison *cmp,
				   const struct sample costs[NR_SIDES]);

/* For paired sweeps: compares the workload's figures and the total store time so. */
void pairs_describe(struct comparison *cmp);

#endif
