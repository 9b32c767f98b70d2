/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_UNEQUAL_WORK_H
#define CMD_UNEQUAL_WORK_H

/*
 * Two replays of IOVA calls that fail different allocations do different work. What says
 * so is a warning of the comparison, which is printed before all else.
 */

#include "analysis/comparison.h"
#include "replay/iova_failures.h"

/* Adds that warning, if either side failed any alone. */
void warn_of_lone_failures(struct comparison *cmp,
			   const struct lone_failures failures[NR_SIDES]);
/* The same for saved runs, which have only the number of failures, and not their lines. */
void warn_of_failure_counts(struct comparison *cmp);

/* Whether it says that the new side failed an allocation that the base did not. */
bool new_side_failed_alone(const struct comparison *cmp);

#endif
