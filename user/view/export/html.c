// SPDX-License-Identifier: GPL-2.0-only
/* A recording as a page, or its charts as one SVG file. */

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "view/chart/plots.h"
#include "view/export/exports.h"
#include "view/export/page.h"
#include "view/text/caveats.h"
#include "view/text/culprits.h"
#include "view/text/domains.h"
#include "view/text/headline.h"
#include "view/text/report.h"

static bool lacks_durations(const struct recording *rec,
			    const struct series *series)
{
	return series->hist.timed < series->count ||
	       coverage_has_loss(rec, series);
}

static void plot_mix(struct canvas *canvas, const struct recording *rec,
		     const struct series_key *group)
{
	uint64_t total = recording_group_count(rec, group);
	bool has_loss = coverage_group_has_loss(rec, group);
	struct bar_row *rows = NULL;
	size_t count = 0;

	recording_for_each_series(rec, series) {
		const char *share, *events;

		if (!series_same_group(&series->key, group) || !series->count)
			continue;
		share = rough_share_text(series->count, total, has_loss);
		events = at_least(short_count_text(series->count,
						   has_loss ? 6 : 7),
				  series->coverage == COVERAGE_PARTIAL);
		*APPEND(rows, count) = (struct bar_row){
			.name = series->key.path,
			.values = { phrase("%s (%s)", share, events) },
			.sizes = { (double)series->count, NAN },
		};
	}
	if (count > 1)
		plot_bars(canvas, phrase("Path mix: %s", group_title(group)),
			  rows, count);
	free(rows);
}

static void plot_all_percentiles(struct canvas *canvas,
				 const struct recording *rec,
				 const struct series_key *group)
{
	struct curve *curves = NULL;
	size_t count = 0;

	recording_for_each_series(rec, series) {
		if (!series_same_group(&series->key, group) || !series->count)
			continue;
		*APPEND(curves, count) = (struct curve){
			phrase("%s%s", series->key.path,
			       lacks_durations(rec, series) ? "*" : ""),
			&series->hist,
		};
	}
	plot_percentiles(canvas, group_title(group), curves, count);
	free(curves);
}

static void plot_series(struct canvas *canvas, const struct recording *rec,
			const struct series *series)
{
	const char *mark = lacks_durations(rec, series) ? " (*not all timed)" :
							  "";

	plot_distributions(canvas,
			   phrase("%s: %s%s", series->key.path,
				  series->function, mark),
			   &(struct curve){ NULL, &series->hist }, 1);
}

static void plot_group(struct canvas *canvas, const struct recording *rec,
		       const struct series_key *group)
{
	if (!recording_group_count(rec, group))
		return;
	plot_mix(canvas, rec, group);
	plot_all_percentiles(canvas, rec, group);
	plot_heat(canvas, rec, group);
	recording_for_each_series(rec, series)
		if (series_same_group(&series->key, group))
			plot_series(canvas, rec, series);
}

void html_export(FILE *out, const struct recording *rec)
{
	struct canvas canvas = { .out = out, .clock = rec->clock };

	page_begin(out, rec->command ? rec->command : rec->target,
		   recording_headline(rec));
	report_heading(out, MARKUP_HTML, rec);
	report_legend(out, MARKUP_HTML, rec);
	caveats_print(out, MARKUP_HTML, rec);
	if (rec->details.nr_domains)
		page_heading(out, "IOVA domains");
	domains_print(out, MARKUP_HTML, rec);
	recording_for_each_series(rec, series) {
		if (!recording_leads_group(rec, series) ||
		    !recording_group_count(rec, &series->key))
			continue;
		page_heading(out, group_title(&series->key));
		report_group(out, MARKUP_HTML, rec, &series->key);
		plot_group(&canvas, rec, &series->key);
	}
	if (rec->details.nr_culprits || rec->details.slow_ns)
		page_heading(out, "Who caused it");
	plot_flames(&canvas, rec);
	processes_print(out, MARKUP_HTML, rec);
	slow_events_print(out, MARKUP_HTML, rec);
	page_end(out);
}

void svg_export(FILE *out, const struct recording *rec)
{
	char *body;
	struct canvas canvas = { .out = text_stream(&body),
				 .clock = rec->clock,
				 .sheet = true };

	recording_for_each_series(rec, series)
		if (recording_leads_group(rec, series))
			plot_group(&canvas, rec, &series->key);
	plot_flames(&canvas, rec);
	fclose(canvas.out);
	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"chart\" width=\"%d\" height=\"%d\">\n"
		"<rect class=\"back\" width=\"100%%\" height=\"100%%\"/>\n%s</svg>\n",
		2 * CHART_WIDTH, canvas.bottom, body);
	free(body);
}
