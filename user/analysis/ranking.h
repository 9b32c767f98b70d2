/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_RANKING_H
#define ANALYSIS_RANKING_H

/* Which series of a recording takes the most time, if that can be told. */

#include "model/recording.h"

enum ranking_outcome {
	RANKED,
	/* Why not: */
	UNRANKED_NO_EVENTS,
	UNRANKED_LOST,
	UNRANKED_UNTIMED_PATHS,
	UNRANKED_NOTHING_TIMED,
	UNRANKED_TOO_LITTLE_TIMED,
	UNRANKED_SLOWED_BY_QEMU,
	UNRANKED_UNRESOLVED,
};

/* Only operations that join a total are ranked, so that no time counts twice. */
struct ranking {
	enum ranking_outcome outcome;
	const struct series *commonest, *costliest;
	double costliest_percent; /* of the time that was measured or estimated */
	/* It rests on events without a duration, or on durations below the resolution. */
	bool percent_is_estimate;
	/* One that may take more, for all that was measured; or NULL. */
	const struct series *runner_up;
	bool runner_up_is_unresolved; /* and not in doubt for want of samples */
	const struct series
		*close_second; /* one that takes nearly as much; or NULL */
	uint64_t events, untimed_events;
	bool has_unobservable_path; /* beside paths that had events */
};

struct ranking rank_series(const struct recording *rec);

/* An operation that another nests in is left out: its time is mostly that one's. */
bool is_ranked(const struct series *series);
/* The net time of all its events, measured or else estimated; or NAN. */
double ranking_time_of(const struct recording *rec,
		       const struct series *series);
/* Whether its events are among a ranking's @untimed_events. */
bool ranking_lacks_time_of(const struct recording *rec,
			   const struct series *series);

#endif
