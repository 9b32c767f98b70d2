// SPDX-License-Identifier: GPL-2.0-only
/* A recording as a page, or its charts as one SVG file. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "view/chart/plots.h"
#include "view/export/exports.h"
#include "view/text/profile.h"
#include "view/text/report.h"

static bool lacks_durations(const struct recording *rec,
			    const struct series *series)
{
	return series->hist.timed < series->count ||
	       coverage_has_loss(rec, series);
}

static struct bar_row mix_row(const struct recording *rec,
			      const struct series *series)
{
	uint64_t total = recording_group_count(rec, &series->key);
	bool has_loss = coverage_group_has_loss(rec, &series->key);
	const char *share = rough_share_text(series->count, total, has_loss);
	const char *events = short_count_text(series->count, has_loss ? 6 : 7);

	events = at_least(events, series->coverage == COVERAGE_PARTIAL);
	return (struct bar_row){ .name = series->key.path,
				 .values = { phrase("%s (%s)", share, events) },
				 .sizes = { (double)series->count, NAN } };
}

static void plot_group(struct canvas *canvas, const struct recording *rec,
		       const struct series_key *group)
{
	struct bar_row *rows = xcalloc(rec->nr_series, sizeof(*rows));
	struct curve *curves = xcalloc(rec->nr_series, sizeof(*curves));
	size_t count = 0;

	for_each_in_group(rec, group, series) {
		const char *star = lacks_durations(rec, series) ? "*" : "";

		if (!series->count)
			continue;
		rows[count] = mix_row(rec, series);
		curves[count].name = phrase("%s%s", series->key.path, star);
		curves[count++].hist = &series->hist;
	}
	if (count > 1)
		plot_bars(canvas, phrase("Path mix: %s", group_title(group)),
			  rows, count);
	plot_percentiles(canvas, group_title(group), curves, count);
	plot_heat(canvas, rec, group);
	for_each_in_group(rec, group, series) {
		const char *title =
			phrase("%s: %s", series->key.path, series->function);

		if (lacks_durations(rec, series))
			title = phrase("%s (*not all timed)", title);
		plot_distributions(canvas, title,
				   &(struct curve){ NULL, &series->hist }, 1);
	}
	free(rows);
	free(curves);
}

static void plot_profile(struct canvas *canvas, const struct profile *profile)
{
	struct profile summary = profile_summary(profile, BY_ACTIVITY);
	struct bar_row *rows = xcalloc(summary.nr_rows + 1, sizeof(*rows));
	struct sampled cpu = profile_totals(profile).cpu;
	size_t count = 0;

	for (enum realm realm = 0; realm < REALM_PROBE; realm++) {
		for_each_profile_row(&summary, row) {
			if (row->key.realm != realm)
				continue;
			rows[count++] = (struct bar_row){
				phrase("%s%s",
				       realm == REALM_TREE ? "tree: " : "",
				       row->key.activity),
				{ phrase("%s (%s)",
					 profile_share_text(row->sampled, cpu),
					 profile_interval_text(row->sampled,
							       cpu)) },
				{ (double)row->sampled.cpu_ns, NAN }
			};
		}
	}
	if (cpu.samples >= LEAST_PROFILE_SAMPLES)
		plot_bars(canvas, "CPU time by activity, with 95% intervals",
			  rows, count);
	free(rows);
	profile_free(&summary);
}

/* The finding that the headline had no room for. */
static void print_second_finding(FILE *out, const struct recording *rec)
{
	const char *answer = recording_answer(rec);

	if (answer)
		print_paragraph(
			out, MARKUP_HTML, "%s",
			strcmp(answer, recording_headline(rec)) ?
				answer :
				phrase("Of the calls that were probed: %s",
				       series_finding(rec)));
}

void html_export(FILE *out, const struct recording *rec)
{
	struct canvas canvas = { .out = out, .clock = rec->clock };

	page_begin(out, rec->command ? rec->command : rec->target,
		   recording_headline(rec));
	print_second_finding(out, rec);
	report_heading(out, MARKUP_HTML, rec);
	report_legend(out, MARKUP_HTML, rec);
	caveats_print(out, MARKUP_HTML, rec);
	if (rec->profile.event || rec->profile.limit) {
		page_heading(out, "Where the CPU time went");
		profile_print(out, MARKUP_HTML, rec);
		plot_profile(&canvas, &rec->profile);
	}
	if (rec->nr_footprints)
		page_heading(out, FOOTPRINTS_TITLE);
	footprints_print(out, MARKUP_HTML, rec);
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

	plot_profile(&canvas, &rec->profile);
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
