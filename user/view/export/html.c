// SPDX-License-Identifier: GPL-2.0-only
/* A recording as a page. */

#include <stdlib.h>

#include "analysis/diagnosis.h"
#include "analysis/essentials.h"
#include "view/chart/recording_plots.h"
#include "view/export/exports.h"
#include "view/export/page.h"
#include "view/text/profile.h"
#include "view/text/report.h"

/* Of the page's present part. */
#define CANVAS(page, rec) \
	(&(struct canvas){ .out = (page)->out, .clock = (rec)->clock })

static void print_first_screen(struct page *page, const struct recording *rec)
{
	page_finding(page, recording_finding(rec));
	page_subject(page, phrase("%s, on %s. The clock is %s: %s.",
				  rec->command ?: rec->target,
				  rec->kernel.release, clock_names[rec->clock],
				  clock_meanings[rec->clock]));
	plot_profile(CANVAS(page, rec), &rec->profile);
	plot_paths(CANVAS(page, rec), rec);
}

static void print_histograms(struct page *page, const struct recording *rec)
{
	size_t count;
	const struct series **drawn = essential_histograms(rec, &count);

	if (count)
		page_section(page, FOLD_OPEN, "Latency histograms");
	for (size_t i = 0; i < count; i++)
		plot_series(CANVAS(page, rec), rec, drawn[i]);
	free(drawn);
}

static void print_caveats(struct page *page, const struct recording *rec)
{
	page_section(page, FOLD_OPEN, "How to read the figures");
	empty_groups_print(page->out, MARKUP_HTML, rec);
	profile_caveats_print(page->out, MARKUP_HTML, VERBOSITY_BRIEF, rec);
	report_legend(page->out, MARKUP_HTML, rec);
	caveats_print(page->out, MARKUP_HTML, VERBOSITY_BRIEF, rec);
}

static void print_groups(struct page *page, const struct recording *rec)
{
	const struct series *leading = leading_series(rec);

	recording_for_each_series(rec, series) {
		const struct series_key *group = &series->key;
		bool leads = leading && series_same_group(&leading->key, group);

		if (!recording_leads_group(rec, series) ||
		    !recording_group_count(rec, group))
			continue;
		page_section(page, leads ? FOLD_OPEN : FOLD_CLOSED,
			     group_title(group));
		report_group(page->out, MARKUP_HTML, rec, group);
		plot_group(CANVAS(page, rec), rec, group);
	}
}

static void print_culprits(struct page *page, const struct recording *rec)
{
	if (!rec->details.nr_culprits && !rec->details.slow_ns)
		return;
	page_section(page, FOLD_CLOSED, "Who caused it");
	plot_flames(CANVAS(page, rec), rec);
	processes_print(page->out, MARKUP_HTML, VERBOSITY_FULL, rec);
	slow_events_print(page->out, MARKUP_HTML, VERBOSITY_FULL, rec);
}

static void print_method(struct page *page, const struct recording *rec)
{
	page_section(page, FOLD_CLOSED, "How it was measured");
	report_heading(page->out, MARKUP_HTML, VERBOSITY_FULL, rec);
	print_paragraph(page->out, MARKUP_HTML, "%s", ranking_finding(rec));
	print_note(
		page->out, MARKUP_HTML,
		"A store path's net time leaves out its slowest 1%%, which interrupts lengthen.");
	caveats_print(page->out, MARKUP_HTML, VERBOSITY_FULL, rec);
}

void html_export(FILE *out, const struct recording *rec)
{
	size_t troubled_domains = count_troubled_domains(rec);
	struct page page;

	page_begin(&page, out, rec->command ?: rec->target);
	print_first_screen(&page, rec);
	print_histograms(&page, rec);
	if (troubled_domains) {
		page_section(&page, FOLD_OPEN, "IOVA domains in trouble");
		domains_print_some(page.out, MARKUP_HTML, rec, true);
	}
	print_caveats(&page, rec);
	if (profile_totals(&rec->profile).cpu.samples >=
	    LEAST_PROFILE_SAMPLES) {
		page_section(&page, FOLD_CLOSED, "Where the CPU time went");
		profile_print(page.out, MARKUP_HTML, VERBOSITY_FULL, rec);
	}
	print_groups(&page, rec);
	if (rec->nr_footprints) {
		page_section(&page, FOLD_CLOSED, FOOTPRINTS_TITLE);
		footprints_print(page.out, MARKUP_HTML, rec);
	}
	print_culprits(&page, rec);
	if (rec->details.nr_domains > troubled_domains) {
		page_section(&page, FOLD_CLOSED,
			     "IOVA domains where nothing stands out");
		domains_print_some(page.out, MARKUP_HTML, rec, false);
	}
	print_method(&page, rec);
	page_end(&page);
}
