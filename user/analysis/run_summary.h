/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_RUN_SUMMARY_H
#define ANALYSIS_RUN_SUMMARY_H

/* What is kept of a run as a whole: its speed, its amount of work, and its mix of paths. */

#include "analysis/metrics.h"
#include "model/recording.h"
#include "ops/ops.h"

enum tree_kind {
	ADDRESS_SPACES,
	OTHER_TREES,
	NR_TREE_KINDS
};

/* Why a total of store time, or a mix of paths, is less than it seems. */
struct store_caveats {
	bool lower_bound; /* the total lacks a few */
	bool unresolved; /* its mean event is below the resolution */
	bool has_loss; /* so the mix may be out of proportion */
};

/* Here a store is an event of swept_operation. What could not be had is NAN. */
struct run_summary {
	int64_t layout; /* -1 for none */
	double started; /* in seconds since 1970 */
	struct pace pace;
	/* The workload's metrics, and METRIC_TOTAL of the stores */
	double figures[NR_METRICS];

	/* Measures of the traced run's work: */
	double stores; /* without those that made the padding */
	double bench_ops, traced_rate;
	/* How long it took, with the probes on: */
	double cpu_ns, duration_ns;
	double added_ns; /* by the probes; 0 if that is not known */
	double store_ns; /* of the stores that were timed, net */

	double padding_stores;
	double paths[NR_TREE_KINDS][MAX_PATHS]; /* stores, in the row's order */
	struct store_caveats caveats;
};

struct run_summaries {
	struct run_summary *runs;
	size_t count;
};

#define for_each_run(summaries, each) \
	for_each_in(each, (summaries)->runs, (summaries)->count)

/* Which of a recording's stores count. All do if it is zeroed. */
struct store_choice {
	const char *engine;
	bool without_address_spaces;
};

/* The figures of the whole workload cover every engine, so one that is chosen has none. */
struct run_summary run_summarise(const struct recording *rec,
				 struct store_choice choice);

bool store_choice_includes(struct store_choice choice,
			   const struct series_key *key);

#endif
