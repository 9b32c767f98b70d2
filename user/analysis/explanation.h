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
	const struct item *total; /* the one that is explained */
	/* In percent of the base's total. */
	double change, parts[NR_PARTS];
	/* The series that did most for each part. */
	const struct item *blamed[NR_PARTS];
	enum part largest;
	/* Why there is none: it would rest on durations below the resolution. */
	bool unresolved;
};

/* False if the durations that it needs are missing, or too short to resolve. */
bool explain(const struct comparison *cmp, struct explanation *why);
/* Whether the figure of the path that is blamed for it surely moved. */
bool largest_part_is_sure(const struct comparison *cmp,
			  const struct explanation *why);
bool part_is_negligible(const struct explanation *why, enum part part);

/*
 * Over a side's runs: the mean count, so that rare layouts weigh in, for the base's
 * amount of work; and the median cost, or between two sweeps the mean.
 */
double item_events(const struct item *item, enum side_name side);
double item_cost(const struct item *item, enum side_name side);

#endif
