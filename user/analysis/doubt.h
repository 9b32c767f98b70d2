/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_DOUBT_H
#define ANALYSIS_DOUBT_H

/* Keeps a comparison from resting on what was lost, not timed, or too fine to see. */

#include "analysis/comparison.h"

/* The resolution of one of the item's events in the side's median run; or NAN. */
double side_resolution_ns(const struct item *item, enum side_name side);
/* Whether the side's figure, net and for one event, is below that. */
bool side_is_unresolved(const struct item *item, enum metric metric,
			enum side_name side);
/* Whether both sides' are below the coarser resolution. They are then not compared. */
bool both_are_unresolved(const struct item *item, enum metric metric);
/* Whether most of the change in a total's time lies in the means of such paths. */
bool unresolved_paths_may_explain(const struct comparison *cmp,
				  const struct item *total);

/*
 * Whether the metric is a percentile that moved by one step of the clock, or that
 * stood still where a step is large enough to hide a change that matters.
 */
bool step_hides_change(const struct comparison *cmp, const struct item *item,
		       enum metric metric);

/* Whether @total lacks, on one side only, a path that was taken. */
bool total_is_lopsided(const struct comparison *cmp, const struct item *total);
/* Whether the two sides' figures are whole enough to be compared at all. */
bool is_comparable(const struct comparison *cmp, const struct item *item,
		   enum metric metric);

/*
 * The rate of stores is worked out less the probes' time, which is only an estimate.
 * This is how many points that may have put on its change.
 */
double store_rate_margin(const struct comparison *cmp);

/* The result's verdict, unless the measuring itself may have made it. */
enum verdict doubted_verdict(const struct comparison *cmp,
			     const struct item *item, enum metric metric);

/*
 * By how much the events that a total time leaves out may have raised it, or if
 * negative lowered it, from the base to the new side. In percent of the base.
 */
double left_out_change(const struct item *item);

#endif
