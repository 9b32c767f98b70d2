// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/cpu_cause.h"
#include "analysis/doubt.h"
#include "analysis/explanation.h"

/* A part that would be printed as 0.0%. */
#define NEGLIGIBLE_PERCENT 0.05

/* The events and the time in a mean run of each side. */
struct mean_runs {
	double events[NR_SIDES], ns[NR_SIDES];
};

double item_events(const struct item *item, enum side_name side)
{
	return item->sides[side].mean_count;
}

/* Two sweeps' totals are means, in which a slow layout counts with all its events. */
static double own_cost(const struct item *item, enum side_name side)
{
	const struct sample *totals = &item->results[METRIC_TOTAL].runs[side];

	if (item->joins && item->joins->results[METRIC_TOTAL].by_layout &&
	    sample_mean(totals) > 0)
		return sample_mean(totals) / item_events(item, side);
	return item->results[METRIC_MEAN].medians[side];
}

/* A path that only one side took is charged to the mix, at that side's cost. */
double item_cost(const struct item *item, enum side_name side)
{
	double cost = own_cost(item, side);

	if (isnan(cost))
		cost = own_cost(item, side == BASE ? NEW : BASE);
	return isnan(cost) ? 0 : cost;
}

/* A path that a side took but did not time has no cost, which is not a cost of 0. */
static bool is_explained(const struct item *item, const struct explanation *why)
{
	for (int side = 0; side < NR_SIDES; side++) {
		const struct time_total *total = &item->sides[side].total;

		if (total->count > 0 && total->left_out == total->count)
			return false;
	}
	return item->joins == why->total && item_is_active(item);
}

/*
 * Time is events x share x cost, summed over paths. Each factor's change is
 * weighed with the mean of the two sides' others, so that nothing is left over.
 */
static double contribution(const struct item *item,
			   const struct mean_runs *runs, enum part part)
{
	const double *events = runs->events, *ns = runs->ns;
	double base_share = item_events(item, BASE) / events[BASE];
	double new_share = item_events(item, NEW) / events[NEW];
	double base_cost = item_cost(item, BASE);
	double new_cost = item_cost(item, NEW);
	double usual_cost =
		(ns[BASE] / events[BASE] + ns[NEW] / events[NEW]) / 2;
	double usual_events = (events[BASE] + events[NEW]) / 2;

	if (part == PART_VOLUME)
		return (events[NEW] - events[BASE]) *
		       (base_share * base_cost + new_share * new_cost) / 2;
	if (part == PART_MIX)
		return usual_events * (new_share - base_share) *
		       ((base_cost + new_cost) / 2 - usual_cost);
	return usual_events * (base_share + new_share) / 2 *
	       (new_cost - base_cost);
}

/* Whether it is a trifle of the CPU time, and did not surely move. */
static bool is_trifle(const struct comparison *cmp, const struct item *total)
{
	return cpu_is_compared(cmp) && cpu_time_dwarfs(cmp->cpu, total) &&
	       !surely_moved(&total->results[METRIC_TOTAL]);
}

/* A few start-up searches must not stand in for the stores, whether or not those were timed. */
static bool is_beside_the_point(const struct comparison *cmp,
				const struct item *total)
{
	for_each_item_of(cmp, ITEM_TOTAL, other) {
		bool is_commoner_but_untimed =
			isnan(other->results[METRIC_TOTAL].change) &&
			other->sides[NEW].total.count >
				total->sides[NEW].total.count;

		if (other != total && item_is_active(other) &&
		    (item_is_incidental(cmp, total) ||
		     (is_commoner_but_untimed && is_trifle(cmp, total))))
			return true;
	}
	return false;
}

/* Of the totals whose time was compared, the one whose time moved most; or NULL. */
static const struct item *choose_total(const struct comparison *cmp)
{
	const struct item *chosen = NULL;
	double most = -1;

	for_each_item_of(cmp, ITEM_TOTAL, total) {
		const struct result *time = &total->results[METRIC_TOTAL];
		double moved = fabs(time->medians[NEW] - time->medians[BASE]);

		if (!isnan(time->change) && moved > most &&
		    !is_beside_the_point(cmp, total)) {
			most = moved;
			chosen = total;
		}
	}
	return chosen;
}

static struct mean_runs add_up(const struct comparison *cmp,
			       const struct explanation *why)
{
	struct mean_runs runs = {};

	for_each_item_of(cmp, ITEM_SERIES, item) {
		if (!is_explained(item, why))
			continue;
		for (int side = 0; side < NR_SIDES; side++) {
			double events = item_events(item, side);

			runs.events[side] += events;
			runs.ns[side] += events * item_cost(item, side);
		}
	}
	return runs;
}

/* Sums one part, and finds the series that pushed it furthest in its direction. */
static void explain_part(const struct comparison *cmp,
			 const struct mean_runs *runs, enum part part,
			 struct explanation *why)
{
	double direction, most = 0;

	for_each_item_of(cmp, ITEM_SERIES, item)
		if (is_explained(item, why))
			why->parts[part] += 100 *
					    contribution(item, runs, part) /
					    runs->ns[BASE];
	direction = why->parts[part] < 0 ? -1 : 1;
	for_each_item_of(cmp, ITEM_SERIES, item) {
		double push = direction * contribution(item, runs, part);

		if (is_explained(item, why) &&
		    (!why->blamed[part] || push > most)) {
			most = push;
			why->blamed[part] = item;
		}
	}
}

static bool any_total_is_unresolved(const struct comparison *cmp)
{
	for_each_item_of(cmp, ITEM_TOTAL, total)
		if (both_are_unresolved(total, METRIC_TOTAL))
			return true;
	return false;
}

static bool rests_on_unresolved(const struct comparison *cmp,
				const struct explanation *why)
{
	if (part_is_negligible(why, why->largest))
		return false;
	return unresolved_paths_may_explain(cmp, why->total) ||
	       (why->largest == PART_SPEED &&
		both_are_unresolved(why->blamed[PART_SPEED], METRIC_MEAN));
}

bool explain(const struct comparison *cmp, struct explanation *why)
{
	struct mean_runs runs;

	*why = (struct explanation){ .total = choose_total(cmp) };
	if (!why->total) {
		why->unresolved = any_total_is_unresolved(cmp);
		return false;
	}
	runs = add_up(cmp, why);
	if (runs.ns[BASE] == 0 || runs.events[NEW] == 0)
		return false;
	why->change = 100 * (runs.ns[NEW] - runs.ns[BASE]) / runs.ns[BASE];
	for (enum part part = 0; part < NR_PARTS; part++) {
		explain_part(cmp, &runs, part, why);
		if (fabs(why->parts[part]) > fabs(why->parts[why->largest]))
			why->largest = part;
	}
	why->unresolved = rests_on_unresolved(cmp, why);
	return !why->unresolved;
}

bool largest_part_is_sure(const struct comparison *cmp,
			  const struct explanation *why)
{
	const struct result *results = why->blamed[why->largest]->results;

	if (why->largest == PART_SPEED)
		return surely_moved(&results[METRIC_MEAN]);
	return surely_moved(&results[METRIC_SHARE]) ||
	       (cmp->work.unit == PER_RUN &&
		surely_moved(&results[METRIC_COUNT]));
}

bool part_is_negligible(const struct explanation *why, enum part part)
{
	return fabs(why->parts[part]) < NEGLIGIBLE_PERCENT;
}
