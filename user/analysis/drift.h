/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_DRIFT_H
#define ANALYSIS_DRIFT_H

/*
 * A real machine's speed drifts. Runs that follow one another share its state, so their
 * spread says too little about how far two sides, made one after the other, can lie apart.
 */

#include "analysis/comparison.h"

/* In percent: the least drift of most times, and of those that measure only a moment. */
#define USUAL_DRIFT 5.0
#define BRIEF_DRIFT 20.0

/* Whether the clock is a real one, and the sides did not take turns. */
bool sides_may_have_drifted(const struct comparison *cmp);

/* The percent by which the machine's slowest pace exceeded its fastest; 0 if unknown. */
double pace_swing_of(const struct comparison *cmp);

/* USUAL_DRIFT or BRIEF_DRIFT; 0 for a figure that is no time. */
double drift_of(const struct item *item, enum metric metric);

/*
 * Takes back a "higher" or "lower" if the sides may have drifted by all that is sure of it:
 * by @drift, or by the swing in the machine's pace.
 */
void allow_for_drift(const struct comparison *cmp, struct result *result,
		     double drift);
/* Whether that left any result unsure. */
bool drift_left_doubt(const struct comparison *cmp);

#endif
