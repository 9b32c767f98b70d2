// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/doubt.h"
#include "analysis/omissions.h"

/* The slowest stand out if they add so many times as much as on the other side, */
#define SLOWEST_FACTOR 10
/* and the difference is this share of the mean event. */
#define SLOWEST_SHARE 0.25
/* Except on the instruction clock, preemption can do that to a few runs in a row. */
#define SLOWEST_NOISY_RUNS 5

bool total_lacks_some(const struct comparison *cmp, const struct item *total)
{
	for_each_in(side, total->sides, NR_SIDES)
		if (side->total.left_out > TRIFLING_SHARE * side->total.count ||
		    side->lost_ratio > 0 || side->partial)
			return true;
	for_each_item_of(cmp, ITEM_SERIES, item)
		if (item->joins == total &&
		    where_unobservable(item) != UNOBSERVABLE_NOWHERE)
			return true;
	return false;
}

enum unobservable where_unobservable(const struct item *item)
{
	const struct item_side *base = &item->sides[BASE],
			       *new = &item->sides[NEW];

	if (!base->unobservable && !new->unobservable)
		return UNOBSERVABLE_NOWHERE;
	if (!new->unobservable &&new->counted_runs.count)
		return UNOBSERVABLE_ON_BASE;
	if (!base->unobservable && base->counted_runs.count)
		return UNOBSERVABLE_ON_NEW;
	return item->joins && item_is_active(item->joins) ?
		       UNOBSERVABLE_ON_BOTH :
		       UNOBSERVABLE_NOWHERE;
}

bool group_is_unobservable_alike(const struct comparison *cmp,
				 const struct item *item)
{
	for_each_item_of(cmp, ITEM_SERIES, other)
		if (series_same_group(&other->key, &item->key) &&
		    where_unobservable(other) != where_unobservable(item))
			return false;
	return true;
}

static double mean_event_ns(const struct item *total, enum side_name side)
{
	const struct time_total *all = &total->sides[side].total;

	return all->ns / (all->count - all->left_out);
}

bool slowest_stand_out(const struct comparison *cmp, const struct item *total,
		       enum side_name side)
{
	const struct sample *mine = &total->sides[side].slowest_ns,
			    *other = &total->sides[side == BASE ? NEW : BASE]
					      .slowest_ns;
	size_t least_runs = cmp->sides[BASE].clock == CLOCK_KIND_INSTRUCTIONS ?
				    STEADY_RUNS :
				    SLOWEST_NOISY_RUNS;

	if (!total->lacks_slowest || !cmp->same_clock ||
	    condition_differs(cmp, CONDITION_SOURCE) ||
	    total_is_lopsided(cmp, total) ||
	    MIN(mine->count, other->count) < least_runs)
		return false;
	return sample_lowest(mine) > SLOWEST_FACTOR * sample_highest(other) &&
	       sample_lowest(mine) - sample_highest(other) >
		       SLOWEST_SHARE * fmax(mean_event_ns(total, BASE),
					    mean_event_ns(total, NEW));
}
