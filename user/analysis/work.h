/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_WORK_H
#define ANALYSIS_WORK_H

/* Whether runs did different amounts of work, and what measures it; see docs/benchmarks.md. */

#include "analysis/run_summary.h"

enum work_unit {
	PER_RUN, /* they did the same, as far as can be told */
	PER_STORE,
	PER_BENCH_OPERATION,
	PER_OWN_OPERATION, /* the runs took the same time, so the work goes with the rate */
};

struct work {
	enum work_unit unit;
	/* The runs took the same time, however much they did. */
	bool in_fixed_time;
	/* They may instead have done the same job, with different numbers of stores. */
	bool is_doubtful;
	/* Each side repeats one job, with its own number of stores. The amounts are those. */
	bool job_makes_other_stores;
	/* Their CPU time moved with their work, as they waited for the rest of that time. */
	bool waits_differ;
	/* Their stores did not move with their work, as if only the start made any. */
	bool stores_are_fixed;
	double range; /* the most that a run did, over the least */
	/* In @unit: the median run of the first set of runs, and of the last. */
	double base_amount, new_amount;
};

/* What is known of the runs besides their summaries. */
struct work_conditions {
	bool same_command;
	bool stores_compare; /* all the runs saw the same part of their stores */
};

/* @new is NULL for one set of runs, such as a sweep. */
struct work work_find(const struct run_summaries *base,
		      const struct run_summaries *new,
		      struct work_conditions conditions);

/* As in "per operation"; empty for the run. */
const char *work_unit_name(const struct work *work);

/* Whether a count that lies between these in all the runs moves with their work. */
bool work_moves_count(const struct work *work, double least, double most);

/* What makes a run's totals those for the base's amount of work. */
double work_scale(const struct work *work, const struct run_summary *run);
/* The same for the sum of all the @runs. */
double work_scale_of_sum(const struct work *work,
			 const struct run_summaries *runs);

/*
 * Scales each run's store time, finds its speed per store, and drops the figures that
 * say nothing in this unit.
 */
void work_apply(const struct work *work, struct run_summaries *runs);

#endif
