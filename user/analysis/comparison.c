// SPDX-License-Identifier: GPL-2.0-only
/* Gathers the runs' figures. */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/comparison.h"
#include "analysis/cpu_time.h"
#include "analysis/memory.h"
#include "analysis/replays.h"
#include "analysis/resolution.h"
#include "analysis/shares.h"
#include "analysis/stalls.h"
#include "base/phrase.h"

const char *const verdict_names[NR_VERDICTS] = {
	[VERDICT_UNSURE] = "unsure",
	[VERDICT_SAME] = "same",
	[VERDICT_HIGHER] = "higher",
	[VERDICT_LOWER] = "lower",
};

static struct item *add_item(struct comparison *cmp, enum item_kind kind)
{
	struct item *item = xcalloc(1, sizeof(*item));
	size_t at = cmp->nr_items;

	item->kind = kind;
	for (int side = 0; side < NR_SIDES; side++)
		item->sides[side].fewest_timed = UINT64_MAX;
	*APPEND(cmp->items, cmp->nr_items) = NULL;
	/* They stay in the order of their kinds. */
	for (; at && cmp->items[at - 1]->kind > kind; at--)
		cmp->items[at] = cmp->items[at - 1];
	cmp->items[at] = item;
	return item;
}

struct item *comparison_total(const struct comparison *cmp,
			      const struct operation *op)
{
	for_each_item_of(cmp, ITEM_TOTAL, total)
		if (total->sum_of == op->total)
			return total;
	return NULL;
}

struct comparison *comparison_create(void)
{
	struct comparison *cmp = xcalloc(1, sizeof(*cmp));

	cmp->cpu = xcalloc(1, sizeof(*cmp->cpu));
	cmp->workload = add_item(cmp, ITEM_WORKLOAD);
	for_each_operation(op)
		if (op->total && !comparison_total(cmp, op))
			add_item(cmp, ITEM_TOTAL)->sum_of = op->total;
	add_item(cmp, ITEM_READS);
	add_item(cmp, ITEM_WHOLE_TREES);
	return cmp;
}

static void destroy_item(struct item *item)
{
	for (int side = 0; side < NR_SIDES; side++) {
		for (int metric = 0; metric < NR_METRICS; metric++)
			free(item->results[metric].runs[side].values);
		free(item->sides[side].counted_runs.values);
		free(item->sides[side].timed_runs.values);
		free(item->sides[side].probe_ns.values);
		free(item->sides[side].slowest_ns.values);
		free(item->sides[side].mean_margin_ns.values);
		free(item->sides[side].resolution_ns.values);
	}
	free(item);
}

void comparison_destroy(struct comparison *cmp)
{
	for (int side = 0; side < NR_SIDES; side++) {
		for (int i = 0; i < NR_CONDITIONS; i++)
			free(cmp->sides[side].conditions[i]);
		free(cmp->sides[side].summaries.runs);
		free(cmp->sides[side].sweep.layouts);
		strlist_free(&cmp->sides[side].architectures);
		strlist_free(&cmp->sides[side].replay_notes);
		free(cmp->sides[side].name);
	}
	for_each_item(cmp, item)
		destroy_item(item);
	cpu_comparison_destroy(cmp->cpu);
	free(cmp->warnings);
	free(cmp->items);
	free(cmp);
}

static struct store_choice choice_of(const struct comparison *cmp,
				     enum side_name side)
{
	const char *engine = cmp->sides[side].engine;

	/* Only the kernel has address spaces, so no other engine has their like. */
	return (struct store_choice){
		engine, .without_address_spaces =
				engine && strcmp(cmp->sides[BASE].engine,
						 cmp->sides[NEW].engine) != 0
	};
}

static bool is_picked(const struct comparison *cmp, enum side_name side,
		      const struct series_key *key)
{
	const struct allocator *allocator = cmp->sides[side].allocator;

	return store_choice_includes(choice_of(cmp, side), key) &&
	       (!allocator || !strcmp(allocator->name, key->tree));
}

/* Where the sides are two engines or two allocators, the base's names stand for both. */
static struct item *item_for(struct comparison *cmp,
			     const struct series_key *own)
{
	const struct side *base = &cmp->sides[BASE];
	struct series_key key = series_key_of(
		base->engine ? base->engine : own->engine, own->op,
		base->allocator ? base->allocator->name : own->tree, own->path);
	struct item *added;

	for_each_item_of(cmp, ITEM_SERIES, item)
		if (series_key_equal(&item->key, &key))
			return item;
	added = add_item(cmp, ITEM_SERIES);
	added->key = key;
	added->joins = comparison_total(cmp, operation_named(key.op));
	return added;
}

static void add_value(struct item *item, enum side_name side,
		      enum metric metric, double value)
{
	if (!isnan(value))
		sample_add(&item->results[metric].runs[side], value);
}

static void add_total_time(const struct comparison *cmp, struct item *item,
			   enum side_name side, const struct time_total *run)
{
	double ns = run->count > 0 ? time_total_ns(run) : 0;

	/*
	 * If one run has no total, the others are a biased sample, so all are dropped.
	 * Not so under --fraction, where chance alone decides what is timed.
	 */
	item->sides[side].without_total += isnan(ns) && run->sampled == 0;
	if (item->sides[side].without_total) {
		item->results[METRIC_TOTAL].runs[side].count = 0;
	} else if (!isnan(ns)) {
		add_value(item, side, METRIC_TOTAL, ns);
		sample_add(&item->sides[side].timed_runs,
			   (double)cmp->sides[side].runs);
	}
}

static void add_series(const struct comparison *cmp, struct item *item,
		       enum side_name side, const struct recording *rec,
		       const struct series *series)
{
	struct item_side *mine = &item->sides[side];
	const struct hist *hist = &series->hist;
	double count = (double)series->count, margin;
	struct time_total run = {};
	struct estimate estimate;

	mine->unobservable += series->coverage == COVERAGE_NONE;
	mine->partial += series->coverage == COVERAGE_PARTIAL;
	if (series->coverage == COVERAGE_NONE)
		return;
	mine->in_partial_group += coverage_group_is_partial(rec, &series->key);
	mine->lost_ratio =
		fmax(mine->lost_ratio, coverage_lost_ratio(rec, series));
	add_value(item, side, METRIC_COUNT, count);
	sample_add(&mine->counted_runs, (double)cmp->sides[side].runs);
	add_value(item, side, METRIC_SHARE,
		  series->count ? 100 * count /
					  (double)recording_group_count(
						  rec, &series->key) :
				  0);
	time_total_add(&run, rec, series);
	add_total_time(cmp, item, side, &run);
	time_total_add(&mine->total, rec, series);
	if (series->samples >= LEAST_SAMPLES &&
	    series_estimate(series, &estimate))
		add_value(item, side, METRIC_ESTIMATE, estimate.mean_ns);
	if (!hist->timed)
		return;
	add_value(item, side, METRIC_P50, (double)hist_percentile(hist, 50));
	add_value(item, side, METRIC_P99, (double)hist_percentile(hist, 99));
	add_value(item, side, METRIC_MEAN, typical_ns(series, &margin));
	sample_add(&mine->mean_margin_ns, margin);
	sample_add(&mine->probe_ns, (double)series->probe_ns);
	sample_add(&mine->resolution_ns, (double)resolution_ns(rec, series));
	mine->fewest_timed = MIN(mine->fewest_timed, hist->timed);
	hist_merge(&mine->pooled, hist);
}

static void add_condition(struct side *side, enum condition condition,
			  const char *value)
{
	if (!side->conditions[condition])
		side->conditions[condition] = xstrdup(value);
	side->mixed[condition] |= strcmp(side->conditions[condition], value) !=
				  0;
}

/* Whether its source is worth naming: not if older recordings lack it, and there are others. */
static bool names_its_source(const struct recording *rec,
			     const struct series *series)
{
	const struct op_total *total = operation_named(series->key.op)->total;

	if (!total || !total->matters_from_ns)
		return true;
	recording_for_each_series(rec, other)
		if (other->count && strcmp(other->key.op, series->key.op) != 0)
			return false;
	return true;
}

/* "tracepoint and kprobe": in this order, so that like runs have equal lists. */
static const char *name_sources(const struct comparison *cmp,
				enum side_name side,
				const struct recording *rec)
{
	/* The last stands for any that a newer maplescope has. */
	static const char *const order[] = {
		SOURCE_TRACEPOINT, SOURCE_BREAKPOINT, SOURCE_MODULE,
		SOURCE_FENTRY,	   SOURCE_KPROBE,     NULL
	};
	const char *names = "";

	for_each_in(source, order, ARRAY_SIZE(order))
		recording_for_each_series(rec, series)
			if (series->count && names_its_source(rec, series) &&
			    is_picked(cmp, side, &series->key) &&
			    !series_source_is(series, SOURCE_NONE) &&
			    (!*source || series_source_is(series, *source)))
				phrase_append_once(&names, " and ",
						   series->source);
	return *names ? names : SOURCE_NONE;
}

static void add_conditions(struct side *side, const struct recording *rec,
			   const char *sources)
{
	side->runs++;
	side->clock = rec->clock;
	side->clock_step_ns = MAX(side->clock_step_ns, rec->clock_step_ns);
	side->ran_a_command = rec->command;
	add_condition(side, CONDITION_CLOCK, clock_names[rec->clock]);
	if (rec->clocksource)
		add_condition(side, CONDITION_CLOCKSOURCE, rec->clocksource);
	side->mixed[CONDITION_CLOCKSOURCE] |= recording_mixes_clocksources(rec);
	add_condition(side, CONDITION_KERNEL, rec->kernel.release);
	add_condition(side, CONDITION_MACHINE,
		      phrase("%u x %s", rec->machine.cpus, rec->machine.cpu));
	if (!strlist_has(&side->architectures, rec->machine.arch))
		strlist_add(&side->architectures, rec->machine.arch);
	if (rec->machine.page_size)
		add_condition(side, CONDITION_PAGE_SIZE,
			      kib_text(rec->machine.page_size));
	add_condition(side, CONDITION_WORKLOAD,
		      rec->command ? rec->command : rec->target);
	add_condition(side, CONDITION_SOURCE, sources);
	add_condition(side, CONDITION_SAMPLING,
		      is_densely_sampled(&rec->profile) ?
			      phrase("%" PRIu64 "us",
				     rec->profile.period_ns / 1000) :
			      "the usual or longer");
	add_condition(side, CONDITION_STATUS,
		      phrase("%d", MAX(rec->exit_status, 0)));
	for (size_t i = 0; i < rec->nr_losses; i++)
		side->lost += rec->losses[i].count;
}

static void add_total(struct comparison *cmp, struct item *item,
		      enum side_name side, const struct recording *rec)
{
	struct item_side *mine = &item->sides[side];
	bool observed = false, partial = false;
	struct time_total run = {};

	recording_for_each_series(rec, series) {
		if (operation_named(series->key.op)->total != item->sum_of ||
		    series->coverage == COVERAGE_NONE ||
		    !is_picked(cmp, side, &series->key))
			continue;
		observed = true;
		item->lacks_slowest |= series->hist.timed &&
				       slowest_are_left_out(series);
		partial = partial ||
			  coverage_group_is_partial(rec, &series->key);
		time_total_add(&run, rec, series);
		time_total_add(&mine->total, rec, series);
	}
	if (!observed)
		return;
	mine->partial += partial;
	mine->lost_ratio = fmax(mine->lost_ratio, time_total_lost_ratio(&run));
	if (run.count > run.left_out) {
		double covered = run.count - run.left_out;

		sample_add(&mine->resolution_ns, run.resolution_ns / covered);
		sample_add(&mine->slowest_ns, run.slowest_ns / covered);
		mine->fewest_timed = MIN(mine->fewest_timed, (uint64_t)covered);
	}
	add_value(item, side, METRIC_COUNT, run.count);
	if (rec->replay.batch)
		add_value(item, side, METRIC_MEAN, run.ns / run.count);
	add_total_time(cmp, item, side, &run);
}

static void add_summary(struct comparison *cmp, enum side_name side,
			const struct recording *rec)
{
	struct side *mine = &cmp->sides[side];
	struct run_summary *run =
		APPEND(mine->summaries.runs, mine->summaries.count);

	*run = run_summarise(rec, choice_of(cmp, side));
	/* The workload's figures cover every allocator at once. */
	for_each_workload_metric(metric)
		if (!mine->allocator)
			add_value(cmp->workload, side, metric,
				  run->figures[metric]);
}

static struct item *memory_item_for(struct comparison *cmp, const char *own)
{
	const char *engine = cmp->sides[BASE].engine ?: own;
	struct item *added;

	for_each_item_of(cmp, ITEM_MEMORY, item)
		if (!strcmp(item->key.engine, engine))
			return item;
	added = add_item(cmp, ITEM_MEMORY);
	added->key = series_key_of(engine, "", "", "");
	return added;
}

static void add_footprints(struct comparison *cmp, enum side_name side,
			   const struct recording *rec)
{
	const struct side *mine = &cmp->sides[side];

	/* A footprint is an engine's, and no one allocator's. */
	if (mine->allocator)
		return;
	for_each_footprint(rec, footprint)
		if (!mine->engine || !strcmp(mine->engine, footprint->engine))
			memory_add_run(memory_item_for(cmp, footprint->engine),
				       side, footprint);
}

bool comparison_add(struct comparison *cmp, enum side_name side,
		    const struct recording *rec)
{
	struct side *mine = &cmp->sides[side];
	bool picked = false;

	recording_for_each_series(rec, series) {
		if (!is_picked(cmp, side, &series->key))
			continue;
		picked = true;
		add_series(cmp, item_for(cmp, &series->key), side, rec, series);
	}
	for_each_item_of(cmp, ITEM_TOTAL, total)
		add_total(cmp, total, side, rec);
	add_footprints(cmp, side, rec);
	replay_add_run(cmp, side, rec);
	add_summary(cmp, side, rec);
	cpu_add_run(cmp->cpu, side, rec);
	add_conditions(mine, rec, name_sources(cmp, side, rec));
	return picked;
}

bool is_surely_same(const struct result *result)
{
	/* A figure that is 0 in every run has no interval, and needs none. */
	if (isnan(result->low))
		return result->verdict == VERDICT_SAME &&
		       sample_mean(&result->runs[BASE]) ==
			       sample_mean(&result->runs[NEW]);
	return result->verdict == VERDICT_SAME &&
	       fmax(fmax(-result->low, result->high), fabs(result->change)) <=
		       100 * MOST_HIDDEN_CHANGE;
}

bool item_is_active(const struct item *item)
{
	for (int metric = 0; metric < NR_METRICS; metric++) {
		for (int side = 0; side < NR_SIDES; side++) {
			const struct sample *runs =
				&item->results[metric].runs[side];

			if (runs->count && runs->values[runs->count - 1] > 0)
				return true;
		}
	}
	return false;
}

bool item_has_few_timed(const struct item *item)
{
	return MIN(item->sides[BASE].fewest_timed,
		   item->sides[NEW].fewest_timed) < LEAST_TIMED;
}

uint64_t item_matters_from_ns(const struct item *item)
{
	const struct item *total = item->joins ?: item;

	return total->sum_of ? total->sum_of->matters_from_ns : 0;
}

bool item_is_incidental(const struct comparison *cmp, const struct item *item)
{
	const struct item *total = item->joins ?: item;
	bool matters = false;

	if (!item_matters_from_ns(item))
		return false;
	for (int side = 0; side < NR_SIDES; side++) {
		const struct time_total *all = &total->sides[side].total;
		double runs = (double)cmp->sides[side].runs;

		if (!total->results[METRIC_COUNT].runs[side].count)
			return true;
		matters |= all->count >= LEAST_TIMED * runs ||
			   all->ns >=
				   runs * (double)threshold_on(
						  cmp->sides[side].clock,
						  item_matters_from_ns(item));
	}
	return !matters;
}

bool side_lost_many(const struct item *item, enum side_name side)
{
	return item->sides[side].lost_ratio > MOST_MISSING;
}

bool item_lost_many(const struct item *item)
{
	return side_lost_many(item, BASE) || side_lost_many(item, NEW);
}

bool side_saw_events(const struct comparison *cmp, enum side_name side)
{
	for_each_item_of(cmp, ITEM_SERIES, item)
		if (item->sides[side].total.count > 0)
			return true;
	return false;
}

bool condition_differs(const struct comparison *cmp, enum condition condition)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];

	return base->mixed[condition] || new->mixed[condition] ||
	       (base->conditions[condition] && new->conditions[condition] &&
		strcmp(base->conditions[condition],
		       new->conditions[condition]) != 0);
}

bool metric_is_compared(const struct comparison *cmp, enum metric metric)
{
	if (metrics[metric].depends_on_clock)
		return cmp->same_clock;
	return cmp->same_architecture || !metrics[metric].is_share;
}
