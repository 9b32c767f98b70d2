// SPDX-License-Identifier: GPL-2.0-only
/* A comparison's figures, as text and Markdown. */

#include <math.h>
#include <string.h>

#include "analysis/doubt.h"
#include "analysis/memory.h"
#include "analysis/replays.h"
#include "view/text/comparison.h"
#include "view/text/layouts.h"
#include "view/text/verdicts.h"

static bool must_name_engine(const struct comparison *cmp,
			     const struct series_key *key)
{
	return !cmp->sides[BASE].engine &&
	       strcmp(key->engine, KERNEL_ENGINE) != 0;
}

const char *engine_suffix(const struct comparison *cmp, const struct item *item)
{
	return must_name_engine(cmp, &item->key) ?
		       phrase(" (%s)", item->key.engine) :
		       "";
}

/* "vma", "v6_12 maple", or "" if the sides themselves say where. */
static const char *place_of(const struct comparison *cmp,
			    const struct series_key *key)
{
	const struct op_tree *tree =
		op_tree_named(operation_named(key->op), key->tree);
	bool names_engine = must_name_engine(cmp, key);
	const char *place = "";

	if (names_engine)
		phrase_append(&place, " ", key->engine);
	if (!cmp->sides[BASE].allocator &&
	    !(names_engine && tree->title_in_engine))
		phrase_append(&place, " ", key->tree);
	return place;
}

const char *item_name(const struct comparison *cmp, const struct item *item)
{
	const char *place;

	if (item->kind == ITEM_WORKLOAD)
		return cmp->work.unit == PER_STORE ? "the workload" :
						     "the workload, untraced";
	if (item == comparison_total(cmp, replayed_search) &&
	    side_is_replayed(&cmp->sides[BASE]))
		return "all captured calls";
	if (item->kind == ITEM_TOTAL)
		return item->sum_of->title;
	if (item->kind == ITEM_READS)
		return "modelled reads";
	if (item->kind == ITEM_WHOLE_TREES)
		return "whole trees";
	if (item->kind == ITEM_MEMORY)
		return phrase("the trees' memory%s", engine_suffix(cmp, item));
	place = place_of(cmp, &item->key);
	if (!*place)
		return path_name(&item->key);
	return phrase("%s (%s)", path_name(&item->key), place);
}

bool comparison_has_row(const struct comparison *cmp, const struct item *item,
			enum metric metric)
{
	const struct result *result = &item->results[metric];

	if (!metric_is_compared(cmp, metric))
		return false;
	/* A total of nothing beside durations that were never taken says nothing. */
	if (metric == METRIC_TOTAL && !(result->medians[BASE] > 0) &&
	    !(result->medians[NEW] > 0))
		return false;
	return item_is_active(item) &&
	       (result->runs[BASE].count || result->runs[NEW].count);
}

/* The CSV has these rows too, but a reader would learn nothing from them, or be misled. */
static bool is_shown(const struct comparison *cmp, const struct item *item,
		     enum metric metric)
{
	bool is_per_run = cmp->work.unit == PER_RUN;

	if (!comparison_has_row(cmp, item, metric))
		return false;
	if (metrics[metric].is_of_whole_run && !is_per_run)
		return false;
	/* A note has it, to the store. */
	if (metric == METRIC_ON_PATH)
		return false;
	/* A path's share is its count for equal work. */
	if (metric == METRIC_COUNT && item->kind == ITEM_SERIES)
		return is_per_run;
	/* The instruction clock's wall time is its CPU time. */
	return metric != METRIC_ELAPSED ||
	       cmp->sides[BASE].clock != CLOCK_KIND_INSTRUCTIONS ||
	       isnan(item->results[METRIC_CPU].change);
}

static bool has_shown_row(const struct comparison *cmp, const struct item *item)
{
	for (enum metric metric = 0; metric < NR_METRICS; metric++)
		if (is_shown(cmp, item, metric))
			return true;
	return false;
}

/*
 * A median, marked ">=" as a lower bound, "~" for a loss, "*" if not all were timed,
 * and "?" if it is below the resolution.
 */
static const char *value_of(const struct comparison *cmp,
			    const struct item *item, enum metric metric,
			    enum side_name side)
{
	const struct item_side *mine = &item->sides[side];
	const struct time_total *total = &mine->total;
	double value = item->results[metric].medians[side];
	const char *duration =
		if_unresolved(duration_text(cmp->sides[side].clock, value),
			      side_is_unresolved(item, metric, side) ||
				      both_are_unresolved(item, metric));
	const char *rough = mine->lost_ratio > 0 ? "~" : "";

	if (item->kind == ITEM_MEMORY)
		return memory_figure_text(metric, value);
	if (isnan(value) && mine->unobservable)
		return "unobservable";
	if (isnan(value))
		return metric == METRIC_COUNT ? "not recorded" : "-";
	if (metrics[metric].is_rate)
		return speed_text(value);
	switch (metric) {
	case METRIC_SHARE:
		return phrase("%s%.1f%%", rough, value);
	case METRIC_COUNT:
		return at_least(short_count_text(llround(value), 10),
				mine->partial);
	case METRIC_TOTAL:
		return phrase("%s%s",
			      at_least(duration,
				       mine->partial || total->left_out > 0),
			      total->assumed > 0 ? "*" : "");
	case METRIC_ESTIMATE:
		return phrase("%s%s", rough, duration);
	default:
		return phrase("%s%s%s", rough, duration,
			      total->timed < total->count ? "*" : "");
	}
}

/* Whether any figure in the table has this mark. */
static bool uses_mark(const struct comparison *cmp, char mark)
{
	for_each_result(cmp, item, metric)
		for (int side = 0; side < NR_SIDES; side++)
			if (is_shown(cmp, item, metric) &&
			    strchr(value_of(cmp, item, metric, side), mark))
				return true;
	return false;
}

static bool any_is_too_noisy(const struct comparison *cmp)
{
	for_each_result(cmp, item, metric)
		if (is_shown(cmp, item, metric) &&
		    !strcmp(verdict_text(&item->results[metric]), TOO_NOISY))
			return true;
	return false;
}

static bool any_is_hidden_by_step(const struct comparison *cmp)
{
	for_each_result(cmp, item, metric)
		if (is_shown(cmp, item, metric) &&
		    step_hides_change(cmp, item, metric))
			return true;
	return false;
}

static const char *memory_legend(const struct comparison *cmp)
{
	bool has_allocated = false, has_means = false;
	const char *legend = "";

	for_each_item_of(cmp, ITEM_MEMORY, item) {
		has_allocated |= is_shown(cmp, item, METRIC_NODES_ALLOCATED);
		has_means |= memory_varies(item);
	}
	if (has_allocated)
		append_sentences(
			&legend,
			"\"Allocated\" counts nodes, those that were freed again included.");
	if (has_means)
		append_sentences(
			&legend,
			"The figures of memory are means over the runs.");
	return legend;
}

static void print_legend(FILE *out, enum markup markup,
			 const struct comparison *cmp)
{
	const char *legend = "";

	if (uses_mark(cmp, '>'))
		phrase_append(
			&legend, " ",
			"A figure with >= is a lower bound, and shares are of the events seen.");
	else if (!cmp->same_clock)
		return;
	if (uses_mark(cmp, '~'))
		phrase_append(&legend, " ",
			      "One with ~ lacks events that were lost.");
	if (uses_mark(cmp, '*'))
		phrase_append(&legend, " ",
			      "For one with * only some events were timed.");
	if (uses_mark(cmp, '?'))
		phrase_append(
			&legend, " ",
			"One with ? rests on net durations within the probe's jitter or the clock's step; two such are not compared.");
	if (!cmp->is_one_sided && any_is_hidden_by_step(cmp))
		phrase_append(
			&legend, " ",
			"Percentiles within one step of the clock of each other are unsure; go by the net mean.");
	if (!cmp->is_one_sided && any_is_too_noisy(cmp))
		phrase_append(
			&legend, " ",
			phrase("\"Too noisy\" means that no change was found, but that the interval has room for one of over %g%%.",
			       100 * MOST_HIDDEN_CHANGE));
	if (is_shown(cmp, cmp->workload, METRIC_STORE_RATE))
		phrase_append(
			&legend, " ",
			"Stores/s is of the traced runs' CPU time, less an estimate of the probes'; --rate measures the speed untraced.");
	append_sentences(&legend, memory_legend(cmp));
	if (cmp->same_clock && side_is_replayed(&cmp->sides[BASE]))
		phrase_append(
			&legend, " ",
			cmp->sides[BASE].allocator ?
				"A net time is less the clock's own." :
				"A net time is less the clock's own. Iteration is for each range, and memory is at the capture's peak.");
	else if (cmp->same_clock)
		phrase_append(
			&legend, " ",
			"A store's net mean here leaves out the slowest 1%. An estimate is a mean from sampling.");
	else
		phrase_append(&legend, " ", "Durations are not shown.");
	fputc('\n', out);
	print_paragraph(out, markup, "%s", legend);
}

static const char *interval_of(const struct result *result)
{
	return isnan(result->low) ? "-" :
				    phrase("%s..%s", change_text(result->low),
					   change_text(result->high));
}

void comparison_table(FILE *out, enum markup markup,
		      const struct comparison *cmp)
{
	struct table table = { out, markup, { -12, 12, 12, 7, 15, -9 }, 0 };

	if (cmp->is_one_sided)
		table.widths[2] = 0;
	table_row(&table, sides_are_of_one_replay(cmp) ? "means" : "medians",
		  cmp->is_one_sided ? "" : "base", "new", "change", "interval",
		  "verdict");
	for_each_item(cmp, item) {
		if (has_shown_row(cmp, item))
			table_section(&table, item_name(cmp, item));
		for (enum metric metric = 0; metric < NR_METRICS; metric++) {
			const struct result *result = &item->results[metric];

			if (is_shown(cmp, item, metric))
				table_row(&table,
					  phrase("  %s", metrics[metric].label),
					  value_of(cmp, item, metric, BASE),
					  value_of(cmp, item, metric, NEW),
					  change_text(result->change),
					  interval_of(result),
					  verdict_text(result));
		}
	}
	table_end(&table);
	print_legend(out, markup, cmp);
}

bool comparison_has_layouts(const struct comparison *cmp)
{
	return cmp->same_clock && cmp->sides[BASE].sweep.count > 1 &&
	       cmp->sides[NEW].sweep.count;
}

void comparison_layouts(FILE *out, enum markup markup,
			const struct comparison *cmp)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];

	print_note(out, markup, "base: %s",
		   sweep_finding(&base->sweep, base->clock));
	print_note(out, markup, "new: %s",
		   sweep_finding(&new->sweep, new->clock));
	fputc('\n', out);
	layouts_print(out, markup, base->clock, &base->sweep, &new->sweep);
}

static void print_one(FILE *out, enum markup markup,
		      const struct comparison *cmp)
{
	print_paragraph(out, markup, "%s", comparison_finding(cmp));
	fputc('\n', out);
	comparison_summary(out, markup, cmp);
	fputc('\n', out);
	comparison_table(out, markup, cmp);
	if (comparison_has_layouts(cmp)) {
		fputc('\n', out);
		comparison_layouts(out, markup, cmp);
	}
}

static void print_each(FILE *out, enum markup markup,
		       struct comparison *const all[], size_t count)
{
	for (size_t i = 0; i < count; i++) {
		/* In Markdown this is a rule. Three dashes would end a commit's message. */
		if (i)
			fputs("\n* * *\n\n", out);
		print_one(out, markup, all[i]);
	}
}

void comparisons_text(FILE *out, struct comparison *const all[], size_t count)
{
	print_each(out, MARKUP_MAIL, all, count);
}

void comparisons_markdown(FILE *out, struct comparison *const all[],
			  size_t count)
{
	print_each(out, MARKUP_MARKDOWN, all, count);
}
