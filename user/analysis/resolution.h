/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_RESOLUTION_H
#define ANALYSIS_RESOLUTION_H

/* Tells the net figures that are too small to be told from the measuring itself. */

#include "model/recording.h"

/* The probe's jitter, or just over the clock's step if that is more; 0 if unknown. */
uint64_t resolution_ns(const struct recording *rec,
		       const struct series *series);

/* Whether a net duration of @series is below that. */
bool is_unresolved(const struct recording *rec, const struct series *series,
		   double net_ns);

/* The same for the net median of @hist, which is all or a part of @series. */
bool median_is_unresolved(const struct recording *rec,
			  const struct series *series, const struct hist *hist);

#endif
