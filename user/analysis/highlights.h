/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_HIGHLIGHTS_H
#define ANALYSIS_HIGHLIGHTS_H

/* What stands out in a judged comparison, for its first sentence. */

#include "analysis/comparison.h"

/* What the counts say, where the time cannot be explained. */
struct count_changes {
	const struct item *moved_most; /* or NULL if none moved */
	size_t comparable, incomparable; /* series that had events */
};

struct count_changes find_count_changes(const struct comparison *cmp);

/* The series of @total whose mean moved most, of those that surely moved; or NULL. */
const struct item *find_mean_that_moved(const struct comparison *cmp,
					const struct item *total);

/* Whether any verdict is "higher" or "lower". */
bool any_sure_difference(const struct comparison *cmp);
/* The same of the stores and calls alone, without the untraced runs. */
bool events_surely_differ(const struct comparison *cmp);
/* Whether the sides are sweeps that were compared layout by layout. */
bool any_by_layout(const struct comparison *cmp);
/* Whether there are too few runs, and no loss that more would not make up for. */
bool more_runs_would_help(const struct comparison *cmp);

#endif
