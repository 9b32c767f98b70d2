// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/cpu_cause.h"
#include "analysis/explanation.h"
#include "view/chart/comparison_plots.h"
#include "view/text/comparison.h"

/* So many pairs of bars fit on a phone's first screen. */
#define MOST_PATHS 6

static int sides_shown(const struct comparison *cmp)
{
	return cmp->is_one_sided ? 1 : NR_SIDES;
}

static const char *per_run_text(const struct comparison *cmp)
{
	return cmp->work.unit == PER_RUN || cmp->work.stores_are_fixed ?
		       "in a run" :
		       "for equal work";
}

void plot_cpu_time(struct canvas *canvas, const struct comparison *cmp)
{
	struct bar_row *rows = NULL;
	size_t count = 0;

	for_each_cpu_part(cmp->cpu, part) {
		struct bar_row *row;

		if (part->scope != CPU_ACTIVITY ||
		    cpu_part_is_minor(cmp->cpu, part))
			continue;
		row = APPEND(rows, count);
		row->name = cpu_part_name(part);
		for (int side = 0; side < NR_SIDES; side++) {
			row->sizes[side] = part->result.medians[side];
			row->values[side] =
				duration_text(canvas->clock, row->sizes[side]);
		}
	}
	if (count)
		plot_bars(canvas,
			  phrase("CPU time %s, by activity", per_run_text(cmp)),
			  rows, count);
	free(rows);
}

void plot_explanation(struct canvas *canvas, const struct comparison *cmp)
{
	static const char *const names[NR_PARTS] = {
		[PART_VOLUME] = "number of events",
		[PART_MIX] = "mix of paths",
		[PART_SPEED] = "speed of paths",
	};
	struct bar_row rows[NR_PARTS];
	struct explanation why;

	if (!explain(cmp, &why))
		return;
	for (int part = 0; part < NR_PARTS; part++)
		rows[part] = (struct bar_row){ names[part],
					       { change_text(why.parts[part]) },
					       { why.parts[part], NAN } };
	plot_bars(canvas,
		  phrase("The parts of the %s change in %s time",
			 change_text(why.change),
			 cpu_is_compared(cmp) ? why.total->sum_of->adjective :
						"total"),
		  rows, NR_PARTS);
}

static const char *mean_events_text(const struct item *item,
				    enum side_name side, double events)
{
	if (!item->results[METRIC_COUNT].runs[side].count)
		return "unobservable";
	return at_least(short_count_text(llround(events), 9),
			item->sides[side].partial);
}

void plot_mix(struct canvas *canvas, const struct comparison *cmp)
{
	struct bar_row *rows = NULL;
	size_t count = 0;

	for_each_item_of(cmp, ITEM_SERIES, item) {
		struct bar_row *row;

		if (!item_is_active(item))
			continue;
		row = APPEND(rows, count);
		row->name = item_name(cmp, item);
		row->sizes[NEW] = NAN;
		for (int side = 0; side < sides_shown(cmp); side++) {
			row->sizes[side] = item_events(item, side);
			row->values[side] =
				mean_events_text(item, side, row->sizes[side]);
		}
	}
	plot_bars(canvas, phrase("Path mix: mean events %s", per_run_text(cmp)),
		  rows, count);
	free(rows);
}

void plot_overlays(struct canvas *canvas, const struct comparison *cmp)
{
	for_each_item_of(cmp, ITEM_SERIES, item) {
		const struct curve curves[] = {
			{ "base", &item->sides[BASE].pooled },
			{ "new", &item->sides[NEW].pooled }
		};

		fputs("<div>", canvas->out);
		plot_distributions(canvas, item_name(cmp, item), curves,
				   sides_shown(cmp));
		plot_percentiles(
			canvas, phrase("%s, percentiles", item_name(cmp, item)),
			curves, sides_shown(cmp));
		fputs("</div>\n", canvas->out);
	}
}

bool plot_path_times(struct canvas *canvas, const struct comparison *cmp)
{
	struct bar_row *rows = NULL;
	struct explanation why;
	size_t count = 0;

	if (!cmp->is_one_sided && !explain(cmp, &why))
		return false;
	for_each_item_of(cmp, ITEM_SERIES, item) {
		const struct row total = { .item = item,
					   .metric = METRIC_TOTAL };
		struct bar_row *row;

		if (!item->joins || !row_is_listed(cmp, item, METRIC_TOTAL))
			continue;
		row = APPEND(rows, count);
		row->name = item_name(cmp, item);
		row->sizes[NEW] = NAN;
		for (int side = 0; side < sides_shown(cmp); side++) {
			/* A side that never took the path has no time, which is NAN. */
			row->sizes[side] = fmax(
				item->results[METRIC_TOTAL].medians[side], 0);
			row->values[side] = row_value(cmp, &total, side);
		}
	}
	plot_longest_bars(canvas,
			  phrase("Net %s %s, by path",
				 clock_quantity(canvas->clock),
				 per_run_text(cmp)),
			  rows, count, MOST_PATHS);
	free(rows);
	return count;
}
