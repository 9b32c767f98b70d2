/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_CPU_TIME_H
#define ANALYSIS_CPU_TIME_H

/* The two sides' profiles, side by side; docs/comparing.md has the rules. */

#include "analysis/comparison.h"
#include "model/profile.h"

enum cpu_scope {
	CPU_WORKLOAD, /* the sum of the next two; the probes' time is in none */
	CPU_TREE,
	CPU_OUTSIDE, /* of the tree */
	CPU_ACTIVITY,
};

/* A part of the workload's CPU time, through all the runs. */
struct cpu_part {
	enum cpu_scope scope;
	struct profile_key key; /* of an activity */
	/* Its "medians" are means, unless the runs are the samples. */
	struct result result;
	/* The new time less the base's, with a 95% interval. */
	double change_ns, low_ns, high_ns;
	/* 1 if it rose by more than the known noise, -1 if it fell so, and else 0. */
	int moved;
};

/* Why the profiles are not compared, if they are not. */
enum cpu_obstacle {
	CPU_NO_OBSTACLE,
	/* No run has a profile, the clocks differ, or a side is an engine or an allocator. */
	CPU_NOT_APPLICABLE,
	CPU_RUN_WITHOUT_PROFILE,
	CPU_CARRIED_ENGINE, /* whose code the profile does not know as the tree's */
	CPU_INCOMPLETE,
	CPU_EVENTS_DIFFER,
	CPU_FEW_SAMPLES,
	NR_CPU_OBSTACLES
};

/* What the verdicts rest on. */
enum cpu_evidence {
	CPU_BY_RUNS, /* there are enough for them to be the samples */
	CPU_BY_SAMPLES, /* on the instruction clock, where sampling is the only noise */
	/* On another clock. Runs differ by an unknown amount, so no verdict is sure. */
	CPU_TENTATIVE,
};

/* So many runs on each side are enough for a rank test, even if some are tied. */
#define CPU_ENOUGH_RUNS 8

struct cpu_run {
	struct profile activities; /* a row for each */
	struct sampled all; /* with the probes' */
	double total_variance; /* of all.samples */
	double missed_ns;
};

struct cpu_comparison {
	struct cpu_side {
		struct cpu_run *runs;
		size_t nr_runs;
		uint64_t samples; /* of the workload, in all the runs */
	} sides[NR_SIDES];
	char *event; /* of the first run */
	enum cpu_obstacle obstacle;

	/* Set by cpu_judge(), if there is no obstacle */
	enum cpu_evidence evidence;
	bool is_for_equal_work; /* and not for a run, whatever that did */
	/* The workload; the tree, then its activities; the outside, then its. */
	struct cpu_part *parts;
	size_t nr_parts;
	const struct cpu_part *workload, *tree, *outside;
};

#define for_each_cpu_part(cpu, each) \
	for_each_in(each, (cpu)->parts, (cpu)->nr_parts)

void cpu_comparison_destroy(struct cpu_comparison *cpu);
void cpu_add_run(struct cpu_comparison *cpu, enum side_name side,
		 const struct recording *rec);
void cpu_run_scale(struct cpu_run *run, double scale);
/* Keeps the first in the enum's order of those that it is given. */
void cpu_set_obstacle(struct cpu_comparison *cpu, enum cpu_obstacle obstacle);
/* Makes the parts that any run has, with no figures yet. */
void cpu_list_parts(struct cpu_comparison *cpu);
struct sampled cpu_part_in_run(const struct cpu_part *part,
			       const struct cpu_run *run);

/* A step of comparison_judge(). It changes no other verdict. */
void cpu_judge(struct comparison *cmp);

static inline bool cpu_is_compared(const struct comparison *cmp)
{
	return cmp->cpu->nr_parts;
}

#endif
