/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_COARSE_CLOCK_H
#define ANALYSIS_COARSE_CLOCK_H

/*
 * Paths that last only a few steps of the clock. Each reading is a whole number of
 * steps, and so is each percentile. But events start anywhere within a step, so the
 * mean of many resolves less than one.
 */

#include "model/recording.h"

/* Below this many steps, a percentile may be off by over a quarter. */
#define FEW_STEPS 4
/* So many readings narrow the clock's part of a mean's margin to a tenth of a step. */
#define LEAST_FOR_MEAN 100

/* Whether the net median of @series is under FEW_STEPS of a clock that has steps. */
bool step_is_too_coarse(const struct recording *rec,
			const struct series *series);

struct fine_mean {
	uint64_t ns; /* net, and of all that were timed */
	uint64_t margin_ns; /* at 95%, with that of the probe's cost */
	bool may_be_zero;
};

/* False unless the step is too coarse for @series, and enough of it was timed. */
bool find_fine_mean(const struct recording *rec, const struct series *series,
		    struct fine_mean *mean);

/* Whether the net mean of all timed events cannot be told from zero, on any clock. */
bool whole_mean_is_unresolved(const struct recording *rec,
			      const struct series *series);

#endif
