// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/replays.h"

/*
 * The total time is the question that a replay asks, so it is also tested alone. The
 * error that this allows is free: a replay's counts are exact, and never err.
 */
#define TOTAL_ALPHA 0.01

static const struct {
	enum item_kind kind;
	enum metric metric;
} rows[NR_REPLAY_TIMES] = {
	[REPLAY_COPY] = { ITEM_WHOLE_TREES, METRIC_COPY },
	[REPLAY_DESTROY] = { ITEM_WHOLE_TREES, METRIC_DESTROY },
	[REPLAY_LOOKUP] = { ITEM_READS, METRIC_LOOKUP },
	[REPLAY_ITERATION] = { ITEM_READS, METRIC_ITERATION },
	[REPLAY_GAP_SEARCH] = { ITEM_READS, METRIC_GAP_SEARCH },
};

static void add_figure(struct comparison *cmp, enum item_kind kind,
		       enum metric metric, enum side_name side, double value)
{
	for_each_item_of(cmp, kind, item)
		sample_add(&item->results[metric].runs[side], value);
}

void replay_add_run(struct comparison *cmp, enum side_name side,
		    const struct recording *rec)
{
	const struct replay_figures *replay = &rec->replay;
	struct side *mine = &cmp->sides[side];

	if (!replay->batch)
		return;
	mine->batch = !mine->replayed_runs++ || mine->batch == replay->batch ?
			      replay->batch :
			      0;
	for_each_in(note, rec->notes, rec->nr_notes)
		if (!strlist_has(&mine->replay_notes, *note))
			strlist_add(&mine->replay_notes, *note);
	for (enum replay_time time = 0; time < NR_REPLAY_TIMES; time++)
		if (replay->ns[time] > 0)
			add_figure(cmp, rows[time].kind, rows[time].metric,
				   side, replay->ns[time]);
	if (replay->stores_with_path)
		sample_add(&comparison_total(cmp, replayed_operation)
				    ->results[METRIC_ON_PATH]
				    .runs[side],
			   100 * (double)replay->stores_on_path /
				   (double)replay->stores_with_path);
}

bool sides_are_of_one_replay(const struct comparison *cmp)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];

	return side_is_replayed(base) && side_is_replayed(new) && base->batch &&
	       base->batch == new->batch;
}

/* A percentile is somewhere in its bucket, and may be in the same one in every run. */
static double rounding_of(enum metric metric, double value)
{
	unsigned int bucket = bucket_of((uint64_t)value);
	double width = (double)(bucket_high(bucket) - bucket_low(bucket)) + 1;

	return metrics[metric].is_percentile ? width * width / 4 : 0;
}

static void describe_by_means(struct result *result, enum metric metric)
{
	const struct sample *base = &result->runs[BASE],
			    *new = &result->runs[NEW];
	double *means = result->medians, margin;

	result->by_means = true;
	means[BASE] = sample_mean(base);
	means[NEW] = sample_mean(new);
	result->p =
		t_test(base, new, rounding_of(metric, means[BASE]), &margin);
	result->least = result->most = result->change =
		100 * (means[NEW] / means[BASE] - 1);
	result->low = fmax(result->change - 100 * margin / means[BASE], -100);
	result->high = result->change + 100 * margin / means[BASE];
}

void replays_describe(struct comparison *cmp)
{
	if (!sides_are_of_one_replay(cmp))
		return;
	for_each_result(cmp, item, metric) {
		struct result *result = &item->results[metric];

		if (metrics[metric].depends_on_clock && !isnan(result->p) &&
		    result->medians[BASE] > 0 &&
		    MIN(result->runs[BASE].count, result->runs[NEW].count) >=
			    STEADY_RUNS)
			describe_by_means(result, metric);
	}
}

void replays_judge(const struct item *item, struct result *result)
{
	bool matters = fabs(result->change) > 100 * LEAST_CHANGE;

	if (item->kind == ITEM_TOTAL)
		result->p_holm =
			fmin(result->p_holm, result->p * ALPHA / TOTAL_ALPHA);
	if (matters && result->p_holm <= ALPHA)
		result->verdict = result->change > 0 ? VERDICT_HIGHER :
						       VERDICT_LOWER;
	else if (matters && (result->low > 0 || result->high < 0))
		result->verdict = VERDICT_UNSURE;
	else
		result->verdict = VERDICT_SAME;
}
