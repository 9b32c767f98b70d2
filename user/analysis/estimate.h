/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_ESTIMATE_H
#define ANALYSIS_ESTIMATE_H

/* The duration of a path that could not be timed, from clock samples. */

#include "model/series.h"

struct estimate {
	double mean_ns, low_ns, high_ns;
};

/* The mean from the samples, with its 95% interval. False if it was not sampled. */
bool series_estimate(const struct series *series, struct estimate *estimate);

#endif
