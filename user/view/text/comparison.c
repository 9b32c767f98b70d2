// SPDX-License-Identifier: GPL-2.0-only
/* A comparison's figures, as text and Markdown. */

#include <math.h>
#include <string.h>

#include "analysis/doubt.h"
#include "view/text/comparison.h"
#include "view/text/layouts.h"
#include "view/text/verdicts.h"

/* "vma", "v6_12 maple", or "" if the sides themselves say where. */
static const char *place_of(const struct comparison *cmp,
			    const struct series_key *key)
{
	const struct op_tree *tree =
		op_tree_named(operation_named(key->op), key->tree);
	bool names_engine = !cmp->sides[BASE].engine &&
			    strcmp(key->engine, KERNEL_ENGINE) != 0;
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
	if (item->kind == ITEM_TOTAL)
		return item->sum_of->title;
	place = place_of(cmp, &item->key);
	if (!*place)
		return path_name(&item->key);
	return phrase("%s (%s)", path_name(&item->key), place);
}

bool comparison_has_row(const struct comparison *cmp, const struct item *item,
			enum metric metric)
{
	const struct result *result = &item->results[metric];

	if (metrics[metric].depends_on_clock && !cmp->same_clock)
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
	if (any_is_too_noisy(cmp))
		phrase_append(
			&legend, " ",
			phrase("\"Too noisy\" means that no change was found, but that the interval has room for one of over %g%%.",
			       100 * MOST_HIDDEN_CHANGE));
	if (is_shown(cmp, cmp->workload, METRIC_STORE_RATE))
		phrase_append(
			&legend, " ",
			"Stores/s is of the traced runs' CPU time, less an estimate of the probes'; --rate measures the speed untraced.");
	if (cmp->same_clock)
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

	table_row(&table, "medians", "base", "new", "change", "interval",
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

static void print_all(FILE *out, enum markup markup,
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

void comparison_text(FILE *out, const struct comparison *cmp)
{
	print_all(out, MARKUP_MAIL, cmp);
}

void comparison_markdown(FILE *out, const struct comparison *cmp)
{
	print_all(out, MARKUP_MARKDOWN, cmp);
}
