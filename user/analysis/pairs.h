/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_PAIRS_H
#define ANALYSIS_PAIRS_H

/* Two sweeps of the same layouts, compared layout by layout. */

#include "analysis/comparison.h"

/*
 * If the sides are such sweeps, gives the untraced and the total store time their
 * means over the layouts, and a sign test's p-value. That is 1 if most layouts
 * moved against the mean.
 */
void pairs_describe(struct comparison *cmp);

#endif
