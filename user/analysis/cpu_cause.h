/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_CPU_CAUSE_H
#define ANALYSIS_CPU_CAUSE_H

/* Where a change in CPU time lies: in the maple tree or not, and in which activity. */

#include "analysis/cpu_time.h"

enum cpu_place {
	/* The workload's CPU time moved: */
	PLACE_TREE, /* more in the tree than outside it */
	PLACE_PARTLY_TREE,
	PLACE_MOSTLY_OUTSIDE, /* the tree moved too, but is a small part of the change */
	PLACE_OUTSIDE,
	PLACE_UNKNOWN, /* the tree may be none of it, or much */
	/* It did not: */
	PLACE_TRADED, /* the tree and the rest moved against each other */
	PLACE_TREE_ALONE,
	PLACE_ACTIVITY_ALONE,
	PLACE_NOWHERE,
};

#define MOST_BLAMED 2

/* The activities that moved most, the largest first. Only sure ones are listed. */
struct blamed {
	const struct cpu_part *activities[MOST_BLAMED];
	size_t count;
};

struct cpu_cause {
	enum cpu_place place;
	/* Either is empty unless the place is such that it explains something. */
	struct blamed in_tree, outside;
	/* What moved took its time from something else, as in a workload of fixed time. */
	bool may_be_fixed_time;
	/* The CPU time did not pass the corrected test, though its interval lies off zero. */
	bool may_have_moved;
};

/* These need profiles that were compared. */
struct cpu_cause cpu_cause(const struct cpu_comparison *cpu);
/* Whether it is an activity too small on both sides to be worth a row of a table. */
bool cpu_part_is_minor(const struct cpu_comparison *cpu,
		       const struct cpu_part *part);
/* Whether the CPU time moved so much more than @total's time that this explains nothing. */
bool cpu_change_dwarfs(const struct cpu_comparison *cpu,
		       const struct item *total);
/* Whether @total's time is a trifle beside the CPU time, on both sides. */
bool cpu_time_dwarfs(const struct cpu_comparison *cpu,
		     const struct item *total);
/* @ns in percent of the base's CPU time, which makes the parts' changes add up. */
double cpu_percent_of_base(const struct cpu_comparison *cpu, double ns);

#endif
