/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_SWEEP_H
#define ANALYSIS_SWEEP_H

/* A layout sweep: runs of one command, with different numbers of padding VMAs. */

#include "model/recording.h"
#include "ops/ops.h"

/* The mean of the runs that had one layout. */
struct layout_figures {
	int64_t padding; /* -1 in the mean of all layouts */
	double runs;
	double cost_ns; /* untraced: of an operation, or else of the run; or NAN */

	/* The rest is about swept_operation. */
	double total_ns; /* NAN if many events were lost or not timed */
	bool lower_bound; /* @total_ns lacks a few */
	bool unresolved; /* its mean event is below the resolution */
	double paths[MAX_PATHS]; /* events in address spaces, in the row's order */
	bool has_loss; /* so @paths may be out of proportion */
};

struct sweep {
	struct layout_figures *layouts; /* by padding */
	size_t count;
};

/* Does nothing for a recording that has no layout. */
void sweep_add(struct sweep *sweep, const struct recording *rec);
const struct layout_figures *sweep_find(const struct sweep *sweep,
					int64_t padding);
/* The mean of the layouts, of which there must be some. */
struct layout_figures sweep_mean(const struct sweep *sweep);

/* The untraced cost, or else the total time; NAN for NULL. */
double layout_cost(const struct layout_figures *layout);

#endif
