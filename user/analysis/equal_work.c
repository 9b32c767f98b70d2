// SPDX-License-Identifier: GPL-2.0-only
/* Scales a comparison's totals of time, so that every run's are for the same work. */

#include <math.h>
#include <string.h>

#include "analysis/cpu_time.h"
#include "analysis/doubt.h"

bool sides_share_their_runs(const struct comparison *cmp)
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

/* A program's start makes the same events however much work follows. */
static bool follows_work(const struct comparison *cmp, const struct item *item)
{
	double least = INFINITY, most = 0;

	if (cmp->work.unit == PER_RUN ||
	    (item->joins && !item->joins->is_scaled))
		return false;
	if (item == comparison_total(cmp, swept_operation))
		return !cmp->work.stores_are_fixed;
	for_each_in(runs, item->results[METRIC_COUNT].runs, NR_SIDES)
		for_each_in(count, runs->values, runs->count) {
			least = fmin(least, *count);
			most = fmax(most, *count);
		}
	return work_moves_count(&cmp->work, least, most);
}

/* Each run is scaled on its own, or a slow layout would weigh less for doing less. */
static void scale_item(const struct work *work, struct item *item,
		       enum side_name side, const struct run_summaries *all)
{
	const double *counts = item->results[METRIC_COUNT].runs[side].values;
	struct sample *totals = &item->results[METRIC_TOTAL].runs[side];
	struct item_side *mine = &item->sides[side];

	for (size_t i = 0; i < totals->count; i++) {
		size_t run = (size_t)mine->timed_runs.values[i];

		totals->values[i] *= work_scale(work, &all->runs[run]);
	}
	for (size_t i = 0; i < mine->counted_runs.count; i++) {
		size_t run = (size_t)mine->counted_runs.values[i];

		mine->mean_count += counts[i] *
				    work_scale(work, &all->runs[run]) /
				    (double)all->count;
	}
	mine->sum_scale = work_scale_of_sum(work, all);
}

/* The speed per store is known only once the unit of work is. */
static void renew_store_rates(struct comparison *cmp, enum side_name side)
{
	struct sample *rates =
		&cmp->workload->results[METRIC_STORE_RATE].runs[side];

	rates->count = 0;
	for_each_run(&cmp->sides[side].summaries, run)
		if (!isnan(run->figures[METRIC_STORE_RATE]))
			sample_add(rates, run->figures[METRIC_STORE_RATE]);
}

static void scale_side(struct comparison *cmp, enum side_name side)
{
	static const struct work per_run = { .unit = PER_RUN };
	struct side *mine = &cmp->sides[side];
	struct cpu_side *cpu = &cmp->cpu->sides[side];

	for_each_item(cmp, item)
		scale_item(item->is_scaled ? &cmp->work : &per_run, item, side,
			   &mine->summaries);
	/* If a run has no profile, the others' are not compared. */
	for (size_t i = 0; i < cpu->nr_runs; i++)
		cpu_run_scale(&cpu->runs[i],
			      work_scale(&cmp->work, &mine->summaries.runs[i]));
	mine->sweep = sweep_make(&mine->summaries, &cmp->work);
	renew_store_rates(cmp, side);
}

void comparison_equalise_work(struct comparison *cmp)
{
	struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];

	if (cmp->same_clock && !sides_share_their_runs(cmp))
		cmp->work = work_find(&base->summaries, &new->summaries,
				      conditions_of(cmp));
	for_each_item(cmp, item)
		item->is_scaled = follows_work(cmp, item);
	scale_side(cmp, BASE);
	scale_side(cmp, NEW);
	sweeps_share_metric(&base->sweep, &new->sweep);
}
