/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_COMPARISON_H
#define ANALYSIS_COMPARISON_H

/* Two sets of runs, side by side; docs/comparing.md has the rules. */

#include "analysis/figures.h"
#include "analysis/metrics.h"
#include "analysis/sample.h"
#include "analysis/sweep.h"
#include "analysis/work.h"
#include "ops/allocators.h"
#include "ops/ops.h"

enum side_name {
	BASE,
	NEW,
	NR_SIDES
};

enum verdict {
	VERDICT_UNSURE,
	VERDICT_SAME,
	VERDICT_HIGHER,
	VERDICT_LOWER,
	NR_VERDICTS
};

extern const char *const verdict_names[NR_VERDICTS];

/* One metric of one item. What could not be had is NAN. */
struct result {
	struct sample runs[NR_SIDES];
	double medians[NR_SIDES];
	double change, low, high; /* in percent of the base */
	double p, p_holm;
	enum verdict verdict;
	bool may_be_drift; /* that alone keeps it from being "higher" or "lower" */
	bool by_means; /* the "medians" are means over a replay's runs; see replays.h */
	bool by_layout; /* the "medians" are means over layouts, tested in pairs */
	/* The range of @change with one layout left out, and the one that moves it most. */
	double least, most;
	int64_t weightiest;
	double without_weightiest; /* @change without that layout */
};

enum item_kind {
	ITEM_WORKLOAD, /* the command as a whole */
	ITEM_TOTAL, /* the sum of the series that join one struct op_total */
	ITEM_MEMORY, /* an engine's footprint; see memory.h */
	ITEM_READS, /* those that a replay models */
	ITEM_WHOLE_TREES, /* a replay's copies and teardowns */
	ITEM_SERIES,
};

/* One thing that is compared, through all the runs. */
struct item {
	enum item_kind kind;
	/* Of a series, as on the base side. For memory, only the engine is set. */
	struct series_key key;
	const struct item *joins; /* a series' total, or NULL */
	const struct op_total *sum_of; /* what a total is */
	bool lacks_slowest; /* a total whose paths' times leave out their slowest 1% */
	bool is_scaled; /* its total time is for the base's amount of work */
	struct result results[NR_METRICS];
	struct item_side {
		/* Numbers of runs */
		size_t unobservable, partial, in_partial_group;
		size_t without_total; /* too few were timed to give one */
		/* In the worst run, the events lost for each one seen. */
		double lost_ratio;
		struct time_total total; /* of all runs together */
		/* The index of each run that has a count of a series, and a total time */
		struct sample counted_runs, timed_runs;
		/* Of a series, in a mean run that did the base's amount of work */
		double mean_count;
		double sum_scale; /* makes a sum over the runs that of such a run */
		struct sample probe_ns, mean_margin_ns;
		struct sample resolution_ns; /* of one event */
		/* Of a total: what the slowest 1% would add to each run's mean event */
		struct sample slowest_ns;
		uint64_t fewest_timed;
		struct hist pooled;
	} sides[NR_SIDES];
};

/* What a run was made under. Runs that differ in these may not be comparable. */
enum condition {
	CONDITION_CLOCK,
	CONDITION_CLOCKSOURCE,
	CONDITION_KERNEL,
	CONDITION_MACHINE,
	CONDITION_PAGE_SIZE,
	CONDITION_WORKLOAD,
	CONDITION_SOURCE,
	CONDITION_SAMPLING,
	CONDITION_STATUS,
	NR_CONDITIONS
};

struct side {
	/* Set these first, to pick one engine or one allocator. */
	const char *engine;
	const struct allocator *allocator;
	char *name; /* optional: what the verdict calls it */

	size_t runs;
	char *conditions[NR_CONDITIONS]; /* of the first run that says, or NULL */
	bool mixed[NR_CONDITIONS]; /* a later run differs from that */
	struct strlist architectures; /* each that its runs have */
	enum clock_kind clock;
	uint64_t clock_step_ns; /* the coarsest of its runs' */
	uint64_t lost;
	struct run_summaries summaries;
	bool ran_a_command;
	size_t replayed_runs;
	uint64_t batch; /* of those, if they all have one; else 0 */
	struct strlist replay_notes;

	/* Set by comparison_judge() */
	struct sweep sweep;
};

struct comparison {
	struct side sides[NR_SIDES];
	/* Both sides have the same runs, and only one is to be shown. */
	bool is_one_sided;
	/* In the order of their kinds, and the series as they were first seen. */
	struct item **items;
	size_t nr_items;
	struct item *workload;
	struct cpu_comparison *cpu; /* see cpu_time.h */

	/* Set by comparison_judge() */
	bool same_architecture;
	bool same_clock; /* and the same architecture, so that durations have one unit */
	bool may_have_drifted; /* see drift.h */
	double pace_swing; /* see pace_swing_of() */
	struct work work;
	size_t runs_needed; /* on each side, if there are too few; else 0 */
	bool losses_are_trifling; /* there are some, but too few for a warning */
	const char **warnings; /* phrases */
	size_t nr_warnings;

	/* Set by gate_mark(): the figure that failed --fail-above or left it in doubt; or NULL. */
	const struct result *stopped_gate;
	bool gate_failed;
};

struct comparison *comparison_create(void);
void comparison_destroy(struct comparison *cmp);

/* Keeps only the figures. Returns whether the run has what the side picks. */
bool comparison_add(struct comparison *cmp, enum side_name side,
		    const struct recording *rec);
void comparison_judge(struct comparison *cmp);

/* Steps of that; see equal_work.c and warnings.c. */
void comparison_equalise_work(struct comparison *cmp);
void comparison_warn(struct comparison *cmp);
void comparison_warn_of_layouts(struct comparison *cmp);

static inline bool surely_moved(const struct result *result)
{
	return result->verdict == VERDICT_HIGHER ||
	       result->verdict == VERDICT_LOWER;
}

/* Whether its verdict is "same", and its interval rules out a change that matters. */
bool is_surely_same(const struct result *result);

/* Whether anything happened in it, on either side. */
bool item_is_active(const struct item *item);
/* Whether a run of either side timed some of its events, but fewer than LEAST_TIMED. */
bool item_has_few_timed(const struct item *item);
/* The matters_from_ns of the item's total, or 0. */
uint64_t item_matters_from_ns(const struct item *item);
/* Whether it has that, and only one side recorded it or neither did much of it. */
bool item_is_incidental(const struct comparison *cmp, const struct item *item);
/* Whether a run lost too many for counts and totals to compare: of one side, or either. */
bool side_lost_many(const struct item *item, enum side_name side);
bool item_lost_many(const struct item *item);
/* Whether the side saw any event. */
bool side_saw_events(const struct comparison *cmp, enum side_name side);

/* Two engines or allocators are compared within the same runs, on the same work. */
bool sides_share_their_runs(const struct comparison *cmp);

/* Whether the sides differ in it, or either does within itself. */
bool condition_differs(const struct comparison *cmp, enum condition condition);

/* False for times across clocks, and for shares too across architectures. */
bool metric_is_compared(const struct comparison *cmp, enum metric metric);

/* The total that @op's series join, or NULL. */
struct item *comparison_total(const struct comparison *cmp,
			      const struct operation *op);

/* A whole comparison may err 5% of the time: half in tests, and half by judge_steady(). */
#define ALPHA 0.025
/* With fewer runs on a side, nothing shows that a figure repeats. */
#define STEADY_RUNS 3
/* Fewer timed events than this in a run are a matter of chance. */
#define LEAST_TIMED 100
/* Figures that repeat are the same if they are no further apart than this. */
#define LEAST_CHANGE 0.01
/* A change of more than this matters, so an interval that has room for one is no "same". */
#define MOST_HIDDEN_CHANGE 0.05

#define for_each_item(cmp, each)                            \
	for (struct item **each##_at = (cmp)->items, *each; \
	     each##_at < (cmp)->items + (cmp)->nr_items &&  \
	     (each = *each##_at);                           \
	     each##_at++)

#define for_each_item_of(cmp, wanted_kind, each)     \
	for_each_item(cmp, each)                     \
		if ((each)->kind != (wanted_kind)) { \
		} else

#define for_each_result(cmp, item, metric) \
	for_each_item(cmp, item)           \
		for (enum metric metric = 0; metric < NR_METRICS; metric++)

#endif
