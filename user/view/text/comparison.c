// SPDX-License-Identifier: GPL-2.0-only
/* A comparison's figures, and the full table of them. */

#include <math.h>
#include <string.h>

#include "analysis/doubt.h"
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

const char *item_group_name(const struct comparison *cmp,
			    const struct item *item)
{
	const char *place = place_of(cmp, &item->key);

	return *place ? phrase("%s (%s)", item->key.op, place) : item->key.op;
}

const char *row_name(const struct comparison *cmp, const struct row *row)
{
	if (row->part)
		return phrase("%s, in the profile", cpu_part_name(row->part));
	return phrase("%s, %s",
		      row->item == cmp->workload ? "the workload" :
						   item_name(cmp, row->item),
		      metrics[row->metric].label);
}

static bool has_shown_row(const struct comparison *cmp, const struct item *item)
{
	for (enum metric metric = 0; metric < NR_METRICS; metric++)
		if (row_is_listed(cmp, item, metric))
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
	const double *figures = item->results[metric].medians;
	const char *rough = mine->lost_ratio > 0 ? "~" : "";
	const char *figure, *duration;

	if (item->kind == ITEM_MEMORY &&
	    (metric != METRIC_LEAF_FILL || isnan(figures[side])))
		return memory_figure_text(metric, figures[side]);
	if (isnan(figures[side]) && mine->unobservable)
		return "unobservable";
	if (isnan(figures[side]))
		return metric == METRIC_COUNT ? "not recorded" : "-";
	figure = figure_text(cmp, metric, figures, side);
	if (metrics[metric].is_rate || item->kind == ITEM_MEMORY)
		return figure;
	duration = if_unresolved(figure,
				 side_is_unresolved(item, metric, side) ||
					 both_are_unresolved(item, metric));
	switch (metric) {
	case METRIC_SHARE:
		return phrase("%s%s", rough, figure);
	case METRIC_COUNT:
		return at_least(figure, mine->partial);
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

const char *row_value(const struct comparison *cmp, const struct row *row,
		      enum side_name side)
{
	if (row->part)
		return figure_text(cmp, METRIC_CPU, row->result->medians, side);
	return value_of(cmp, row->item, row->metric, side);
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

			if (row_is_listed(cmp, item, metric))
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
	comparison_legend(out, markup, cmp);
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
	AUTO_FREE struct strlist notes = {};

	note_layouts(&notes, cmp);
	for_each_in(note, notes.items, notes.count)
		print_note(out, markup, "%s", *note);
	fputc('\n', out);
	layouts_print(out, markup, base->clock, &base->sweep, &new->sweep);
}
