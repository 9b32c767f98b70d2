/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_FIGURES_H
#define ANALYSIS_FIGURES_H

/* One run, boiled down to what is compared. */

#include "model/coverage.h"

/* With this share of a path timed, its mean may stand for the rest. */
#define MOSTLY_TIMED 0.9
/* With less than this share timed, the durations say nothing of the path. */
#define FEW_TIMED 0.1
/* A total may lack this share of its events, lost or without a duration. */
#define MOST_MISSING 0.01
/* So small a share of them can change no verdict, and is worth no warning. */
#define TRIFLING_SHARE 0.001
/* With fewer clock samples, an estimate is mostly chance. */
#define LEAST_SAMPLES 10

/* Whether its means leave out the slowest 1%, as the operation's row says those are noise. */
bool slowest_are_left_out(const struct series *series);
/*
 * The net mean duration of a series that has some, without those.
 * The buckets' width, and on a coarse clock the probe's cost, leave it uncertain
 * by about @margin.
 */
double typical_ns(const struct series *series, double *margin);

/* Whether the mean of the timed events may be multiplied by the whole count. */
bool mean_stands_for_all(const struct recording *rec,
			 const struct series *series);

/* Whether @timed of @count events are too few to stand for the rest. */
bool is_partly_timed(uint64_t timed, uint64_t count);
/* Whether they are enough, or a fair enough sample, to rank @series by duration. */
bool can_rank_by_duration(const struct recording *rec,
			  const struct series *series, uint64_t timed,
			  uint64_t count);
/* Whether a sum of durations may stand for all of @count events. */
bool is_nearly_all_timed(double timed, double count);
/* Whether its durations may include those of another operation's series. */
bool includes_nested_calls(const struct series_key *key);

/* The net time of several series. */
struct time_total {
	double ns, margin_ns;
	double slowest_ns; /* what each path's slowest 1% would add to @ns */
	double resolution_ns; /* that of each event in @ns, summed */
	/* Events: all that were counted, and those of them that */
	double count;
	double timed; /* have a duration */
	double sampled; /* had the same chance of one as any other, by --fraction */
	double assumed; /* have none, and are in @ns at their path's mean */
	double left_out; /* are not in @ns, as too few of their path were timed */
	/* Events that were not counted, at most. */
	double lost;
};

void time_total_add(struct time_total *total, const struct recording *rec,
		    const struct series *series);
/* NAN if there were no events, or if over MOST_MISSING of them are left out. */
double time_total_ns(const struct time_total *total);
/* Whether its mean event is below the resolution. */
bool time_total_is_unresolved(const struct time_total *total);
/* The events lost for each one counted. */
double time_total_lost_ratio(const struct time_total *total);
/* The share of the events that the timed ones are known to be typical of. */
double time_total_typical_share(const struct time_total *total);

/* The duration of a path that could not be timed, from clock samples. */
struct estimate {
	double mean_ns, low_ns, high_ns;
};

/* The mean from the samples, with its 95% interval. False if it was not sampled. */
bool series_estimate(const struct series *series, struct estimate *estimate);

#endif
