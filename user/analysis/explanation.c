// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/explanation.h"

double track_events(const struct comparison *cmp, const struct track *track,
		    enum side_name side)
{
	return track->sides[side].total.count / (double)cmp->sides[side].runs;
}

/* A path that only one side took is charged to the mix, at that side's cost. */
double track_cost(const struct track *track, enum side_name side)
{
	const double *costs = track->results[METRIC_MEAN].medians;

	return !isnan(costs[side])  ? costs[side] :
	       !isnan(costs[!side]) ? costs[!side] :
				      0;
}

/* A path that a side took but did not time has no cost, which is not a cost of 0. */
static bool belongs(const struct track *track, const struct explanation *why)
{
	for (int side = 0; side < NR_SIDES; side++) {
		const struct time_total *total = &track->sides[side].total;

		if (total->count > 0 && total->left_out == total->count)
			return false;
	}
	return total_of(&track->key) ==
	       (why->of_stores ? TRACK_STORES : TRACK_IOVA);
}

/*
 * Time is events x share x cost, summed over paths. Each factor's change is
 * weighed with the mean of the two sides' others, so that nothing is left over.
 */
static void contributions(const struct comparison *cmp,
			  const struct track *track,
			  const double events[NR_SIDES],
			  const double ns[NR_SIDES], double parts[NR_PARTS])
{
	double base_share = track_events(cmp, track, BASE) / events[BASE],
	       new_share = track_events(cmp, track, NEW) / events[NEW];
	double base_cost = track_cost(track, BASE),
	       new_cost = track_cost(track, NEW);
	double usual_cost =
		(ns[BASE] / events[BASE] + ns[NEW] / events[NEW]) / 2;
	double usual_events = (events[BASE] + events[NEW]) / 2;

	parts[PART_VOLUME] = (events[NEW] - events[BASE]) *
			     (base_share * base_cost + new_share * new_cost) /
			     2;
	parts[PART_MIX] = usual_events * (new_share - base_share) *
			  ((base_cost + new_cost) / 2 - usual_cost);
	parts[PART_SPEED] = usual_events * (base_share + new_share) / 2 *
			    (new_cost - base_cost);
}

static bool was_compared(const struct comparison *cmp, int total)
{
	return !isnan(cmp->tracks[total]->results[METRIC_TOTAL].change);
}

/* IOVA calls are explained if there are no stores, or if their time moved more. */
static bool choose_subject(const struct comparison *cmp,
			   struct explanation *why)
{
	const double *stores =
		cmp->tracks[TRACK_STORES]->results[METRIC_TOTAL].medians;
	const double *iova =
		cmp->tracks[TRACK_IOVA]->results[METRIC_TOTAL].medians;

	why->of_stores = was_compared(cmp, TRACK_STORES) &&
			 !(was_compared(cmp, TRACK_IOVA) &&
			   fabs(iova[NEW] - iova[BASE]) >
				   fabs(stores[NEW] - stores[BASE]));
	return why->of_stores || was_compared(cmp, TRACK_IOVA);
}

bool explain(const struct comparison *cmp, struct explanation *why)
{
	double events[NR_SIDES] = {}, ns[NR_SIDES] = {}, most[NR_PARTS] = {},
	       parts[NR_PARTS];

	*why = (struct explanation){};
	if (!choose_subject(cmp, why))
		return false;
	for (size_t i = FIRST_SERIES_TRACK; i < cmp->nr_tracks; i++) {
		for (int side = 0;
		     side < NR_SIDES && belongs(cmp->tracks[i], why); side++) {
			events[side] += track_events(cmp, cmp->tracks[i], side);
			ns[side] += track_events(cmp, cmp->tracks[i], side) *
				    track_cost(cmp->tracks[i], side);
		}
	}
	if (ns[BASE] == 0 || events[NEW] == 0)
		return false;
	why->total = 100 * (ns[NEW] - ns[BASE]) / ns[BASE];
	/* The first pass sums each part, and the second finds who pushed it that way. */
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = FIRST_SERIES_TRACK; i < cmp->nr_tracks; i++) {
			if (!belongs(cmp->tracks[i], why) ||
			    !track_is_active(cmp->tracks[i]))
				continue;
			contributions(cmp, cmp->tracks[i], events, ns, parts);
			for (int part = 0; part < NR_PARTS; part++) {
				double push = why->parts[part] < 0 ?
						      -parts[part] :
						      parts[part];

				if (!pass) {
					why->parts[part] +=
						100 * parts[part] / ns[BASE];
				} else if (push > most[part] ||
					   !why->blamed[part]) {
					most[part] = push;
					why->blamed[part] = cmp->tracks[i];
				}
			}
		}
	}
	for (int part = 0; part < NR_PARTS; part++)
		if (fabs(why->parts[part]) > fabs(why->parts[why->largest]))
			why->largest = part;
	return true;
}
