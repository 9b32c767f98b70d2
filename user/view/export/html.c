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

static void plot_group(struct canvas *canvas, const struct recording *rec,
		       const struct series_key *group)
{
	uint64_t total = recording_group_count(rec, group);
	bool has_loss = coverage_group_has_loss(rec, group);
	struct bar_row rows[NR_PATHS];
	struct word names[NR_PATHS];
	struct curve curves[NR_PATHS];
	size_t count = 0;

	recording_for_each_series(rec, series) {
		struct word share, events;

		if (!series_same_group(&series->key, group) || !series->count)
			continue;
		share = word_rough_share(series->count, total, has_loss);
		events = word_at_least(word_count(series->count,
						  has_loss ? 6 : 7),
				       series->coverage == COVERAGE_PARTIAL);
		rows[count] = (struct bar_row){
			word_format("%s", path_names[series->key.path_id]),
			{ word_format("%s (%s)", share.text, events.text) },
			{ (double)series->count, NAN }
		};
		names[count] =
			word_format("%s%s", path_names[series->key.path_id],
				    lacks_durations(rec, series) ? "*" : "");
		curves[count] =
			(struct curve){ names[count].text, &series->hist };
		count++;
	}
	if (count > 1)
		plot_bars(
			canvas,
			word_format("Path mix: %s", word_group(group).text).text,
			rows, count);
	plot_percentiles(canvas, word_group(group).text, curves, count);
	plot_heat(canvas, rec, group);
	recording_for_each_series(rec, series)
		if (series_same_group(&series->key, group))
			plot_distributions(
				canvas,
				word_format("%s: %s%s",
					    path_names[series->key.path_id],
					    series->function,
					    lacks_durations(rec, series) ?
						    " (*not all timed)" :
						    "")
					.text,
				&(struct curve){ NULL, &series->hist }, 1);
}

static void print_caveat(void *out, const char *sentence)
{
	markup_paragraph(out, MARKUP_HTML, true, "%s", sentence);
}

void html_export(FILE *out, const struct recording *rec)
{
	struct canvas canvas = { .out = out, .clock = rec->clock };
	char *finding = recording_headline(rec);

	page_begin(out, rec->command ? rec->command : rec->target, finding);
	free(finding);
	report_heading(out, MARKUP_HTML, rec);
	report_legend(rec, print_caveat, out);
	caveats_tell(rec, print_caveat, out);
	if (rec->details.nr_domains)
		page_heading(out, "IOVA domains");
	domains_print(out, MARKUP_HTML, rec);
	recording_for_each_series(rec, series) {
		if (!recording_leads_group(rec, series) ||
		    !recording_group_count(rec, &series->key))
			continue;
		page_heading(out, word_group(&series->key).text);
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
