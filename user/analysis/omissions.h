/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_OMISSIONS_H
#define ANALYSIS_OMISSIONS_H

/* What a comparison's times leave out, and when a reader must be told. */

#include "analysis/comparison.h"

/* Whether it lacks events: lost, unobservable, or untimed and more than a trifle. */
bool total_lacks_some(const struct comparison *cmp, const struct item *total);

enum unobservable {
	UNOBSERVABLE_NOWHERE,
	UNOBSERVABLE_ON_BASE,
	UNOBSERVABLE_ON_NEW,
	UNOBSERVABLE_ON_BOTH,
	NR_UNOBSERVABLES
};

/* Of a series. Both sides count only if it belongs in a total that has events. */
enum unobservable where_unobservable(const struct item *item);
/* Whether that is the same for all the paths of its operation, on its tree. */
bool group_is_unobservable_alike(const struct comparison *cmp,
				 const struct item *item);

/*
 * Whether the slowest 1%, which @total's time leaves out, took far longer in every
 * run of @side than in any run of the other.
 */
bool slowest_stand_out(const struct comparison *cmp, const struct item *total,
		       enum side_name side);

#endif
