/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_COMPARISON_H
#define ANALYSIS_COMPARISON_H

/* Two sets of runs, side by side; docs/comparing.md has the rules. */

#include "analysis/figures.h"
#include "analysis/sample.h"

enum side_name {
	BASE,
	NEW,
	NR_SIDES
};

enum metric {
	METRIC_COUNT,
	METRIC_SHARE,
	METRIC_P50,
	METRIC_P99,
	METRIC_MEAN,
	METRIC_ESTIMATE, /* the mean from sampling, of a path that has no durations */
	METRIC_TOTAL,
	/* Of the workload, untraced */
	METRIC_ELAPSED,
	METRIC_RATE,
	NR_METRICS,
};

enum verdict {
	VERDICT_UNSURE,
	VERDICT_SAME,
	VERDICT_HIGHER,
	VERDICT_LOWER,
	NR_VERDICTS
};

extern const char *const metric_names[NR_METRICS];
extern const char *const verdict_names[NR_VERDICTS];

/* One metric of one track. What could not be had is NAN. */
struct result {
	struct sample runs[NR_SIDES];
	double medians[NR_SIDES];
	double change, low, high; /* in percent of the base */
	double p, p_holm;
	enum verdict verdict;
	bool by_layout; /* the "medians" are means over layouts, tested in pairs */
};

/* The first tracks stand for no one series. */
enum {
	TRACK_WORKLOAD,
	TRACK_STORES,
	TRACK_IOVA,
	FIRST_SERIES_TRACK
};

/* One series through all the runs. */
struct track {
	struct series_key key; /* as on the base side */
	struct result results[NR_METRICS];
	struct track_side {
		/* Numbers of runs */
		size_t unobservable, partial, in_partial_group;
		size_t without_total; /* too few were timed to give one */
		/* In the worst run, the events lost for each one seen. */
		double lost_ratio;
		struct time_total total; /* of all runs together */
		struct sample probe_ns, mean_margin_ns;
		uint64_t fewest_timed;
		struct hist pooled;
	} sides[NR_SIDES];
};

/* Whether a side is, say, all from one machine, and the same as the other. */
enum trait {
	TRAIT_CLOCK,
	TRAIT_KERNEL,
	TRAIT_MACHINE,
	TRAIT_WORKLOAD,
	TRAIT_SOURCE,
	TRAIT_STATUS,
	NR_TRAITS
};

struct side {
	/* Set these first, to pick one engine or one allocator. */
	const char *engine;
	enum tree allocator; /* 0 for both */

	size_t runs;
	char *traits[NR_TRAITS]; /* of the first run */
	bool mixed[NR_TRAITS];
	enum clock_kind clock;
	uint64_t lost;
	struct sweep sweep;
};

struct comparison {
	struct side sides[NR_SIDES];
	struct track **tracks;
	size_t nr_tracks;

	/* Set by comparison_judge() */
	bool same_clock;
	size_t runs_needed; /* on each side, if there are too few; else 0 */
	char **warnings;
	size_t nr_warnings;
};

struct comparison *comparison_create(void);
void comparison_destroy(struct comparison *cmp);

/* Keeps only the figures. Returns whether the run has what the side picks. */
bool comparison_add(struct comparison *cmp, enum side_name side,
		    const struct recording *rec);
void comparison_judge(struct comparison *cmp);

/* Whether anything happened in it, on either side. */
bool track_is_active(const struct track *track);
/* Whether a run of either side lost too many for counts and totals to compare. */
bool track_lost_many(const struct track *track);
/* Whether the side saw any store or IOVA call. */
bool side_saw_events(const struct comparison *cmp, enum side_name side);
bool metric_is_time(enum metric metric);

/* Whether the sides differ in it, or either does within itself. */
bool trait_differs(const struct comparison *cmp, enum trait trait);

/* The total that a series counts towards, or TRACK_WORKLOAD for none. */
int total_of(const struct series_key *key);

/* Fewer timed events than this in a run are a matter of chance. */
#define LEAST_TIMED 100
/* Figures that repeat are the same if they are no further apart than this. */
#define LEAST_CHANGE 0.01

#define for_each_result(cmp, track, metric)                                   \
	for (struct track **at_ = (cmp)->tracks, *track;                      \
	     at_ < (cmp)->tracks + (cmp)->nr_tracks && (track = *at_); at_++) \
		for (enum metric metric = 0; metric < NR_METRICS; metric++)

#endif
