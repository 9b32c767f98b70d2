/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_REPLAYS_H
#define ANALYSIS_REPLAYS_H

/* What a comparison takes from the runs of "maplescope replay" alone. */

#include "analysis/comparison.h"

/* Adds the run's notes to its side, and its figures to the two items. */
void replay_add_run(struct comparison *cmp, enum side_name side,
		    const struct recording *rec);

/* Whether one replay made every run of both sides, which then took turns. */
bool sides_are_of_one_replay(const struct comparison *cmp);

/*
 * Each such run averages over hundreds of turns, so its times are near normal, and
 * Student's test decides from fewer runs than ranks need. These two take the place of
 * the usual steps for every result that @by_means marks.
 */
void replays_describe(struct comparison *cmp);
void replays_judge(const struct item *item, struct result *result);

static inline bool side_is_replayed(const struct side *side)
{
	return side->replayed_runs && side->replayed_runs == side->runs;
}

#endif
