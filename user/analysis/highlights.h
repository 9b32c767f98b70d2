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

/* The figure of a path that those go by: its share, if the amounts of work differ. */
enum metric mix_metric(const struct comparison *cmp);
struct count_changes find_count_changes(const struct comparison *cmp);

/* Of the series of @total whose mean surely moved, the one that moves most time; or NULL. */
const struct item *find_mean_that_moved(const struct comparison *cmp,
					const struct item *total);

/* The best measure of the workload's speed that was compared; or NR_METRICS. */
enum metric leading_metric(const struct comparison *cmp);
/* Whether the rate that the workload gave for its untraced runs was compared. */
bool workload_has_rate(const struct comparison *cmp);
/* Whether its time leads and did not move, as is bound to happen if that is fixed. */
bool speed_may_be_hidden(const struct comparison *cmp);
/* Whether the compared profiles show no change, and are too coarse to show that one. */
bool profile_adds_nothing(const struct comparison *cmp);
/* Whether one layout of two sweeps makes most of this change. */
bool rests_on_one_layout(const struct result *result);

/* Whether any figure of the stores and calls surely moved, for equal work. */
bool events_surely_differ(const struct comparison *cmp);
/* Whether the sides are sweeps that were compared layout by layout. */
bool any_by_layout(const struct comparison *cmp);
/* Whether there are too few runs, and no loss that more would not make up for. */
bool more_runs_would_help(const struct comparison *cmp);
/* On each side, for the profiles' verdicts too. */
size_t runs_needed_for_all(const struct comparison *cmp);

#endif
