/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_FIGURES_H
#define ANALYSIS_FIGURES_H

/* One run, boiled down to what is compared. */

#include "analysis/estimate.h"
#include "model/coverage.h"

/* With this share of a path timed, its mean may stand for the rest. */
#define MOSTLY_TIMED 0.9
/* With less than this share timed, the durations say nothing of the path. */
#define FEW_TIMED 0.1
/* A total may lack this share of its events, lost or without a duration. */
#define MOST_MISSING 0.01
/* With fewer clock samples, an estimate is mostly chance. */
#define LEAST_SAMPLES 10

/*
 * The net mean duration of a series that has some. A store's leaves out the
 * slowest 1%, which interrupts make; an IOVA call's stalls are the point.
 * The buckets' width leaves it uncertain by about @margin.
 */
double typical_ns(const struct series *series, double *margin);

/* Whether the mean of the timed events may be multiplied by the whole count. */
bool mean_stands_for_all(const struct recording *rec,
			 const struct series *series);

/* One run of a layout sweep, or the mean of several. */
struct layout {
	int64_t padding;
	double runs;
	double store_ns; /* NAN if many stores were lost or not timed */
	bool lower_bound; /* @store_ns lacks a few */
	bool has_loss; /* so @paths may be out of proportion */
	double cost_ns; /* untraced: of an operation, or else of the run; or NAN */
	double paths[NR_STORE_PATHS]; /* stores to address spaces */
};

struct sweep {
	struct layout *layouts; /* by padding */
	size_t count;
};

/* Does nothing for a recording that has no layout. */
void sweep_add(struct sweep *sweep, const struct recording *rec);
const struct layout *sweep_find(const struct sweep *sweep, int64_t padding);
/* The mean of the layouts, of which there must be some. */
struct layout sweep_mean(const struct sweep *sweep);

/* The net time of several series. */
struct time_total {
	double ns, margin_ns;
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
/* The events lost for each one counted. */
double time_total_lost_ratio(const struct time_total *total);
/* The share of the events that the timed ones are known to be typical of. */
double time_total_typical_share(const struct time_total *total);

#endif
