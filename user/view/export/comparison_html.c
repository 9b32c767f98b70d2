// SPDX-License-Identifier: GPL-2.0-only
/* A comparison as a page. */

#include <math.h>
#include <stdlib.h>

#include "analysis/cpu_cause.h"
#include "analysis/explanation.h"
#include "analysis/replays.h"
#include "view/chart/plots.h"
#include "view/export/exports.h"
#include "view/export/page.h"
#include "view/text/comparison.h"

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

static void plot_cpu_time(struct canvas *canvas, const struct comparison *cmp)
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

static void plot_explanation(struct canvas *canvas,
			     const struct comparison *cmp)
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

static void plot_mix(struct canvas *canvas, const struct comparison *cmp)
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

static void plot_overlays(struct canvas *canvas, const struct comparison *cmp)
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

static bool has_loss(const struct comparison *cmp)
{
	for (int side = 0; side < NR_SIDES; side++) {
		if (cmp->sides[side].lost)
			return true;
		for_each_item(cmp, item)
			if (item->sides[side].lost_ratio > 0)
				return true;
	}
	return false;
}

static void print_body(FILE *out, const struct comparison *cmp)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];
	struct canvas canvas = { .out = out, .clock = base->clock };
	bool layouts = comparison_has_layouts(cmp);

	comparison_summary(out, MARKUP_HTML, cmp);
	if (!has_loss(cmp) && !side_is_replayed(base))
		print_note(out, MARKUP_HTML, "No events were lost.");
	plot_cpu_time(&canvas, cmp);
	if (!cmp->is_one_sided)
		plot_explanation(&canvas, cmp);
	plot_mix(&canvas, cmp);
	if (layouts)
		plot_layouts(&canvas, &base->sweep, &new->sweep);
	if (cmp->same_clock)
		plot_overlays(&canvas, cmp);
	comparison_table(out, MARKUP_HTML, cmp);
	if (layouts) {
		comparison_layouts(out, MARKUP_HTML, cmp);
	}
}

void comparisons_html(FILE *out, struct comparison *const all[], size_t count)
{
	struct page page;

	page_begin(&page, out, "comparison");
	for (size_t i = 0; i < count; i++) {
		page_finding(&page, comparison_finding(all[i]));
		print_body(out, all[i]);
	}
	page_end(&page);
}
