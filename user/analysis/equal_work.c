// SPDX-License-Identifier: GPL-2.0-only
/* Scales a comparison's totals of time, so that every run's are for the same work. */

#include <string.h>

#include "analysis/cpu_time.h"
#include "analysis/doubt.h"

/* Two engines or allocators are compared within the same runs, on the same work. */
static bool sides_share_their_runs(const struct comparison *cmp)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];

	return base->allocator ||
	       (base->engine && strcmp(base->engine, new->engine) != 0);
}

static struct work_conditions conditions_of(const struct comparison *cmp)
{
	const struct item *stores = comparison_total(cmp, swept_operation);

	return (struct work_conditions){
		.same_command = !condition_differs(cmp, CONDITION_WORKLOAD) &&
				cmp->sides[BASE].ran_a_command,
		.stores_compare = !condition_differs(cmp, CONDITION_SOURCE) &&
				  !total_is_lopsided(cmp, stores),
	};
}

static void scale_totals(const struct comparison *cmp, struct item *item,
			 enum side_name side)
{
	const struct run_summary *runs = cmp->sides[side].summaries.runs;
	const double *run_indexes = item->sides[side].timed_runs.values;
	struct sample *totals = &item->results[METRIC_TOTAL].runs[side];

	for (size_t i = 0; i < totals->count; i++)
		totals->values[i] *=
			work_scale(&cmp->work, &runs[(size_t)run_indexes[i]]);
}

/* Each run is scaled on its own, or a slow layout would weigh less for doing less. */
static void find_mean_count(const struct comparison *cmp, struct item *item,
			    enum side_name side)
{
	const struct run_summary *runs = cmp->sides[side].summaries.runs;
	const double *counts = item->results[METRIC_COUNT].runs[side].values;
	struct item_side *mine = &item->sides[side];

	for (size_t i = 0; i < mine->counted_runs.count; i++) {
		size_t run = (size_t)mine->counted_runs.values[i];

		mine->mean_count += counts[i] *
				    work_scale(&cmp->work, &runs[run]) /
				    (double)cmp->sides[side].runs;
	}
}

static void scale_side(struct comparison *cmp, enum side_name side)
{
	struct side *mine = &cmp->sides[side];
	struct cpu_side *cpu = &cmp->cpu->sides[side];

	for_each_item(cmp, item) {
		scale_totals(cmp, item, side);
		find_mean_count(cmp, item, side);
	}
	/* If a run has no profile, the others' are not compared. */
	for (size_t i = 0; i < cpu->nr_runs; i++)
		cpu_run_scale(&cpu->runs[i],
			      work_scale(&cmp->work, &mine->summaries.runs[i]));
	if (cmp->work.unit != PER_STORE)
		cmp->workload->results[METRIC_STORE_RATE].runs[side].count = 0;
	mine->sum_scale = work_scale_of_sum(&cmp->work, &mine->summaries);
	mine->sweep = sweep_make(&mine->summaries, &cmp->work);
}

void comparison_equalise_work(struct comparison *cmp)
{
	struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];

	if (cmp->same_clock && !sides_share_their_runs(cmp))
		cmp->work = work_find(&base->summaries, &new->summaries,
				      conditions_of(cmp));
	scale_side(cmp, BASE);
	scale_side(cmp, NEW);
	sweeps_share_metric(&base->sweep, &new->sweep);
}
