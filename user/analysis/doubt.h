/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_DOUBT_H
#define ANALYSIS_DOUBT_H

/* Keeps a comparison from resting on what was lost, not timed, or too fine to see. */

#include "analysis/comparison.h"

/* Whether the two sides' figures are whole enough to be compared at all. */
bool is_comparable(const struct comparison *cmp, const struct item *item,
		   enum metric metric);

/* The result's verdict, unless the measuring itself may have made it. */
enum verdict doubted_verdict(const struct comparison *cmp,
			     const struct item *item, enum metric metric);

/*
 * By how much the events that a total time leaves out may have raised it, or if
 * negative lowered it, from the base to the new side. In percent of the base.
 */
double left_out_change(const struct comparison *cmp, const struct item *item);

#endif
