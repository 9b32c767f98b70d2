/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_EXPLANATION_H
#define ANALYSIS_EXPLANATION_H

/* Splits a change in total time into three parts that add up to it. */

#include "analysis/comparison.h"

enum part {
	PART_VOLUME,
	PART_MIX,
	PART_SPEED,
	NR_PARTS
};

struct explanation {
	bool of_stores; /* else of IOVA calls */
	/* In percent of the base's total. */
	double total, parts[NR_PARTS];
	/* The series that did most for each part. */
	const struct track *blamed[NR_PARTS];
	enum part largest;
};

/* False if the durations that it needs are missing. */
bool explain(const struct comparison *cmp, struct explanation *why);

/* Over a side's runs: the mean count, so that rare layouts weigh in, and the median cost. */
double track_events(const struct comparison *cmp, const struct track *track,
		    enum side_name side);
double track_cost(const struct track *track, enum side_name side);

#endif
