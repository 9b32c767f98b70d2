// SPDX-License-Identifier: GPL-2.0-only
/* A comparison as a page. */

#include <math.h>
#include <stdlib.h>

#include "analysis/explanation.h"
#include "view/chart/plots.h"
#include "view/export/page.h"
#include "view/text/comparison.h"
#include "view/text/layouts.h"

static void plot_explanation(struct canvas *canvas,
			     const struct comparison *cmp)
{
	static const char *const names[NR_PARTS] = { "number of events",
						     "mix of paths",
						     "speed of paths" };
	struct bar_row rows[NR_PARTS];
	struct explanation why;

	if (!explain(cmp, &why))
		return;
	for (int part = 0; part < NR_PARTS; part++)
		rows[part] = (struct bar_row){ word_format("%s", names[part]),
					       { word_change(why.parts[part]) },
					       { why.parts[part], NAN } };
	plot_bars(canvas,
		  word_format("The parts of the %s change in total time",
			      word_change(why.total).text)
			  .text,
		  rows, NR_PARTS);
}

static void plot_mix(struct canvas *canvas, const struct comparison *cmp)
{
	struct bar_row *rows = NULL;
	size_t count = 0;

	for (size_t i = FIRST_SERIES_TRACK; i < cmp->nr_tracks; i++) {
		const struct track *track = cmp->tracks[i];
		struct bar_row *row;

		if (!track_is_active(track))
			continue;
		row = APPEND(rows, count);
		row->name = track_name(cmp, track);
		for (int side = 0; side < NR_SIDES; side++) {
			row->sizes[side] = track_events(cmp, track, side);
			row->values[side] =
				track->results[METRIC_COUNT].runs[side].count ?
					word_at_least(
						word_count(
							llround(row->sizes[side]),
							9),
						track->sides[side].partial) :
					word_format("unobservable");
		}
	}
	plot_bars(canvas, "Path mix: mean events in a run", rows, count);
	free(rows);
}

static void plot_overlays(struct canvas *canvas, const struct comparison *cmp)
{
	page_heading(
		canvas->out,
		"Durations of the timed events, over all the runs of each side");
	for (size_t i = FIRST_SERIES_TRACK; i < cmp->nr_tracks; i++) {
		const struct track *track = cmp->tracks[i];
		const struct curve curves[] = {
			{ "base", &track->sides[BASE].pooled },
			{ "new", &track->sides[NEW].pooled }
		};

		fputs("<div>", canvas->out);
		plot_distributions(canvas, track_name(cmp, track).text, curves,
				   NR_SIDES);
		plot_percentiles(canvas,
				 word_format("%s, percentiles",
					     track_name(cmp, track).text)
					 .text,
				 curves, NR_SIDES);
		fputs("</div>\n", canvas->out);
	}
}

static bool has_loss(const struct comparison *cmp)
{
	for (int side = 0; side < NR_SIDES; side++) {
		if (cmp->sides[side].lost)
			return true;
		for (size_t i = 0; i < cmp->nr_tracks; i++)
			if (cmp->tracks[i]->sides[side].lost_ratio > 0)
				return true;
	}
	return false;
}

void comparison_html(FILE *out, const struct comparison *cmp)
{
	const struct side *base = &cmp->sides[BASE], *new = &cmp->sides[NEW];
	struct canvas canvas = { .out = out, .clock = base->clock };
	bool layouts = cmp->same_clock && base->sweep.count > 1;
	char *finding = comparison_finding(cmp);

	page_begin(out, "comparison", finding);
	free(finding);
	comparison_summary(out, MARKUP_HTML, cmp);
	if (!has_loss(cmp))
		markup_paragraph(out, MARKUP_HTML, true,
				 "No events were lost.");
	plot_explanation(&canvas, cmp);
	plot_mix(&canvas, cmp);
	if (layouts)
		plot_layouts(&canvas, &base->sweep, &new->sweep);
	if (cmp->same_clock)
		plot_overlays(&canvas, cmp);
	page_heading(out, "The figures");
	comparison_table(out, MARKUP_HTML, cmp);
	if (layouts) {
		page_heading(out, "Layouts");
		layouts_print(out, MARKUP_HTML, base->clock, &base->sweep,
			      &new->sweep);
	}
	page_end(out);
}
