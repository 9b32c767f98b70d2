// SPDX-License-Identifier: GPL-2.0-only
/* A recording as a page, or its charts as one SVG file. */

#include <math.h>
#include <stdlib.h>

#include "util/text.h"
#include "view/caveats.h"
#include "view/culprits.h"
#include "view/diagnosis.h"
#include "view/exports.h"
#include "view/page.h"
#include "view/plots.h"
#include "view/report.h"

/* Measured if it can be, else estimated. */
static double time_in(const struct series *series)
{
	struct estimate estimate;

	if (series->hist.timed)
		return (double)series->count * typical_ns(series);
	return series_estimate(series, &estimate) ?
		       (double)series->count * estimate.mean_ns :
		       0;
}

static char *finding_of(const struct recording *rec)
{
	const struct series *top = NULL;
	double total = 0;

	for (size_t i = 0; i < rec->details.nr_domains; i++) {
		if (domain_is_in_trouble(rec, &rec->details.domains[i])) {
			char *title = domain_title(&rec->details.domains[i]),
			     *verdict = domain_verdict(
				     rec, &rec->details.domains[i]);
			char *both = xasprintf("%s. %s", title, verdict);

			free(title);
			free(verdict);
			return both;
		}
	}
	recording_for_each_series(rec, series) {
		if (series->key.op == OP_ALLOC_IOVA_FAST || !series->count)
			continue;
		total += time_in(series);
		if (!top || time_in(series) > time_in(top) ||
		    (total == 0 && series->count > top->count))
			top = series;
	}
	if (!top)
		return xstrdup("Nothing was seen during this recording.");
	if (total == 0)
		return xasprintf(
			"Nothing was timed. The commonest path is %s, with %s events.",
			word_series(&top->key).text,
			word_count(top->count, 0).text);
	return xasprintf(
		"%s (%s) takes the most time: %s%.0f%% of all that was measured, in %s events.",
		top->function, word_series(&top->key).text,
		top->hist.timed ? "" : "an estimated ",
		100 * time_in(top) / total, word_count(top->count, 0).text);
}

static void plot_group(struct canvas *canvas, const struct recording *rec,
		       const struct series_key *group)
{
	uint64_t total = recording_group_count(rec, group);
	struct bar_row rows[NR_PATHS];
	struct curve curves[NR_PATHS];
	size_t count = 0;

	recording_for_each_series(rec, series) {
		if (!series_same_group(&series->key, group) || !series->count)
			continue;
		rows[count] = (struct bar_row){
			word_format("%s", path_names[series->key.path]),
			{ word_format("%s (%s)",
				      word_share(series->count, total).text,
				      word_count(series->count, 7).text) },
			{ (double)series->count, NAN }
		};
		curves[count++] = (struct curve){ path_names[series->key.path],
						  &series->hist };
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
				word_format("%s: %s",
					    path_names[series->key.path],
					    series->function)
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
	char *finding = finding_of(rec);

	page_begin(out, rec->command ? rec->command : rec->target, finding);
	free(finding);
	report_heading(out, MARKUP_HTML, rec);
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
