// SPDX-License-Identifier: GPL-2.0-only
/* The parts of a report, in order. */

#include <stdlib.h>

#include "analysis/essentials.h"
#include "ops/ops.h"
#include "view/text/histogram.h"
#include "view/text/profile.h"
#include "view/text/report.h"
#include "view/words.h"

/* The lines that a brief report's histograms share, and the least for each. */
#define BRIEF_HISTOGRAM_LINES 14
#define LEAST_HISTOGRAM_LINES 4
#define MOST_HISTOGRAM_LINES 8

static const char *timed_text(const struct series *series)
{
	return phrase("%s of %s timed",
		      short_count_text(series->hist.timed, 10),
		      at_least(short_count_text(series->count, 10),
			       series->coverage == COVERAGE_PARTIAL));
}

static void print_full_histogram(FILE *out, enum markup markup,
				 const struct recording *rec,
				 const struct series *series)
{
	const struct hist *hist = &series->hist;

	print_title(out, markup, "%s: %s", series->function,
		    series_name(&series->key));
	print_fence(out, markup);
	fprintf(out, "  %s", timed_text(series));
	if (series->calibrated)
		fprintf(out, "; net mean %s, p50 %s, p99 %s",
			net_mean_text(rec, series),
			net_text(rec, series, hist_percentile(hist, 50)),
			net_text(rec, series, hist_percentile(hist, 99)));
	fputc('\n', out);
	histogram_print(out, hist, clock_unit(rec->clock));
	print_fence(out, markup);
}

static void print_brief_histogram(FILE *out, enum markup markup,
				  const struct recording *rec,
				  const struct series *series, size_t lines)
{
	const struct operation *op = operation_named(series->key.op);

	print_title(out, markup, "%s, raw %s: %s%s",
		    function_with_place(series), clock_unit(rec->clock),
		    timed_text(series),
		    series->calibrated ? phrase("; net mean %s",
						net_mean_text(rec, series)) :
					 "");
	print_fence(out, markup);
	histogram_print_within(out, &series->hist, lines,
			       op->slowest_are_noise);
	print_fence(out, markup);
}

static void print_full_histograms(FILE *out, enum markup markup,
				  const struct recording *rec)
{
	recording_for_each_series(rec, series) {
		if (!series->hist.timed)
			continue;
		print_gap(out, markup);
		print_full_histogram(out, markup, rec, series);
	}
}

static void print_brief_histograms(FILE *out, enum markup markup,
				   const struct recording *rec)
{
	size_t count;
	const struct series **drawn = essential_histograms(rec, &count);
	size_t lines = MIN(BRIEF_HISTOGRAM_LINES / MAX(count, 1),
			   MOST_HISTOGRAM_LINES);

	for (size_t i = 0; i < count; i++) {
		if (!i || markup != MARKUP_TEXT)
			print_gap(out, markup);
		print_brief_histogram(out, markup, rec, drawn[i],
				      MAX(lines, LEAST_HISTOGRAM_LINES));
	}
	free(drawn);
}

static void print_notes(FILE *out, enum markup markup, enum verbosity verbosity,
			const struct recording *rec)
{
	print_gap(out, markup);
	if (verbosity == VERBOSITY_BRIEF) {
		empty_groups_print(out, markup, rec);
		profile_caveats_print(out, markup, verbosity, rec);
	}
	report_legend(out, markup, rec);
	caveats_print(out, markup, verbosity, rec);
}

void report_print(FILE *out, enum markup markup, enum verbosity verbosity,
		  const struct recording *rec)
{
	print_paragraph(out, markup, "%s", recording_finding(rec));
	if (verbosity == VERBOSITY_FULL && leading_series(rec)) {
		print_gap(out, markup);
		print_paragraph(out, markup, "%s", ranking_finding(rec));
	}
	print_gap(out, markup);
	report_heading(out, markup, verbosity, rec);
	profile_print(out, markup, verbosity, rec);
	report_groups(out, markup, verbosity, rec);
	if (verbosity == VERBOSITY_FULL)
		print_notes(out, markup, verbosity, rec);
	footprints_print(out, markup, rec);
	domains_print(out, markup, verbosity, rec);
	if (verbosity == VERBOSITY_FULL)
		print_full_histograms(out, markup, rec);
	else
		print_brief_histograms(out, markup, rec);
	slow_events_print(out, markup, verbosity, rec);
	processes_print(out, markup, verbosity, rec);
	stacks_print(out, markup, verbosity, rec);
	if (verbosity == VERBOSITY_BRIEF)
		print_notes(out, markup, verbosity, rec);
}
