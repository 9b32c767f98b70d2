/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STATS_FIGURES_H
#define STATS_FIGURES_H

/* One run, boiled down to what is compared. */

#include "model/recording.h"

/*
 * The net mean duration of a series that has some. A store's leaves out the
 * slowest 1%, which interrupts make; an IOVA call's stalls are the point.
 */
double typical_ns(const struct series *series);

/* One run of a layout sweep, or the mean of several. */
struct layout {
	int64_t padding;
	double runs;
	double store_ns; /* NAN if many stores were not timed */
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
	double ns, count, untimed;
};

void time_total_add(struct time_total *total, const struct series *series);
/* NAN if there were none, or if over 1% are of paths that have no duration. */
double time_total_ns(const struct time_total *total);

#endif
