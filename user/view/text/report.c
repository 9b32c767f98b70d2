// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "base/text.h"
#include "model/coverage.h"
#include "view/text/caveats.h"
#include "view/text/culprits.h"
#include "view/text/domains.h"
#include "view/text/histogram.h"
#include "view/text/report.h"
#include "view/words.h"

/* A labelled line of the heading. Takes over @text. */
static void print_fact(FILE *out, enum markup markup, const char *label,
		       char *text)
{
	if (markup == MARKUP_TEXT)
		text_wrap(out, word_format("%-9s", label).text, "%s", text);
	else
		markup_paragraph(out, markup, false, "%s: %s", label, text);
	free(text);
}

void report_heading(FILE *out, enum markup markup, const struct recording *rec)
{
	print_fact(out, markup, "kernel",
		   xasprintf("%s, %u CPU%s (%s)", rec->kernel.release,
			     rec->machine.cpus,
			     rec->machine.cpus == 1 ? "" : "s",
			     rec->machine.cpu));
	if (rec->command)
		print_fact(out, markup, "command",
			   xasprintf("%s%s", rec->command,
				     rec->exit_status > 0 ?
					     word_format(" (exit status %d)",
							 rec->exit_status)
						     .text :
					     ""));
	print_fact(out, markup, "target",
		   xasprintf("%s, for %s%s", rec->target,
			     word_duration(rec->clock, (double)rec->duration_ns)
				     .text,
			     rec->clock == CLOCK_KIND_INSTRUCTIONS ?
				     " on the instruction clock" :
				     ""));
	if (rec->untraced.ns)
		print_fact(
			out, markup, "untraced",
			xasprintf("%s for %s",
				  word_duration(
					  rec->clock,
					  (double)rec->untraced.ns /
						  (double)MAX(rec->untraced.ops,
							      1))
					  .text,
				  rec->untraced.ops ? "an operation" :
						      "the command"));
	if (rec->layout >= 0)
		print_fact(out, markup, "layout",
			   xasprintf("%lld padding VMAs",
				     (long long)rec->layout));
	print_fact(out, markup, "clock",
		   xasprintf("%s: %s", clock_names[rec->clock],
			     clock_meanings[rec->clock]));
}

static struct word corrected(const struct recording *rec,
			     const struct series *series, uint64_t raw)
{
	uint64_t net = series_corrected(series, raw);

	return net ? word_duration(rec->clock, (double)net) :
		     word_format("<probe");
}

static void print_figures(struct table *table, const struct recording *rec,
			  const struct series *series, const char *path,
			  const char *what, uint64_t count,
			  const struct hist *hist, uint64_t total)
{
	bool partial = series->coverage == COVERAGE_PARTIAL;
	bool has_loss = coverage_group_has_loss(rec, &series->key);

	table_row(
		table, path,
		word_format("%s%s", what,
			    hist->timed && hist->timed < count ? "*" : "")
			.text,
		word_at_least(word_count(count, partial ? 8 : 10), partial).text,
		word_rough_share(count, total, has_loss).text,
		word_percentile(rec->clock, hist, 50).text,
		word_percentile(rec->clock, hist, 99).text,
		word_percentile(rec->clock, hist, 100).text,
		hist->timed && series->calibrated ?
			corrected(rec, series, hist_percentile(hist, 50)).text :
			"-");
}

static void print_row(struct table *table, const struct recording *rec,
		      const struct series *series, uint64_t total)
{
	const char *path = path_names[series->key.path_id];

	if (series->coverage == COVERAGE_NONE) {
		table_row(table, path, series->function, "unobservable");
		return;
	}
	print_figures(table, rec, series, path, series->function, series->count,
		      &series->hist, total);
	for (size_t i = 0; i < series->nr_cases; i++) {
		const struct series_case *part = &series->cases[i];

		print_figures(table, rec, series, "",
			      word_format("  %s", part->name).text, part->count,
			      &part->hist, total);
	}
}

static const char *why_empty(const struct recording *rec,
			     const struct series_key *group)
{
	unsigned int coverages = 0;

	recording_for_each_series(rec, series)
		if (series_same_group(&series->key, group))
			coverages |= 1U << series->coverage;
	if (coverages == 1U << COVERAGE_NONE)
		return "unobservable";
	return coverages == 1U << COVERAGE_COMPLETE ?
		       "none" :
		       "none seen, but not every one can be";
}

/* A member of the group that could be observed, if there is one. */
static const struct series *observed_in(const struct recording *rec,
					const struct series_key *group)
{
	recording_for_each_series(rec, series)
		if (series_same_group(&series->key, group) &&
		    series->coverage != COVERAGE_NONE)
			return series;
	return NULL;
}

void report_group(FILE *out, enum markup markup, const struct recording *rec,
		  const struct series_key *group)
{
	struct table table = { out, markup, { -10, -22, 10, 6, 6, 6, 6, 7 }, 0 };
	const struct series *any = observed_in(rec, group);
	uint64_t total = recording_group_count(rec, group);
	const char *scope = any && any->machine_wide ? ", machine-wide" : "";
	struct word count = word_at_least(
		word_count(total, 0), coverage_group_is_partial(rec, group));

	if (!total || !any) {
		markup_paragraph(out, markup, false, "%s%s: %s",
				 word_group(group).text, scope,
				 why_empty(rec, group));
		return;
	}
	markup_paragraph(
		out, markup, false, "%s%s: %s by %s%s", word_group(group).text,
		scope, count.text, source_names[any->source_id],
		any->calibrated ?
			word_format(", probe cost %s",
				    word_duration(rec->clock,
						  (double)any->probe_ns)
					    .text)
				.text :
			"");
	table_row(&table, "path", "function", "count", "share", "p50", "p99",
		  "max", "net p50");
	recording_for_each_series(rec, series)
		if (series_same_group(&series->key, group) &&
		    (series->count || series->key.path_id != PATH_UNKNOWN))
			print_row(&table, rec, series, total);
	table_end(&table);
}

void report_legend(const struct recording *rec,
		   void (*say)(void *context, const char *sentence),
		   void *context)
{
	bool corrections = false, partly_timed = false, partial = false,
	     has_loss = false;

	recording_for_each_series(rec, series) {
		if (!series->count)
			continue;
		corrections |= series->calibrated && series->hist.timed;
		partly_timed |= series->hist.timed &&
				series->hist.timed < series->count;
		partial |= coverage_group_is_partial(rec, &series->key);
		has_loss |= coverage_group_has_loss(rec, &series->key);
	}
	if (partial)
		say(context,
		    "A count with >= is a lower bound, and shares are of the events seen.");
	if (has_loss)
		say(context,
		    "Shares with ~, and the durations beside them, lack the events that were lost.");
	if (partly_timed)
		say(context,
		    "In a starred row only some were timed, and those may not be typical.");
	if (corrections)
		say(context,
		    "p50, p99 and max are raw. Net figures have the probe's cost taken off.");
}

static void print_tables(FILE *out, const struct recording *rec)
{
	bool after_table = true;

	recording_for_each_series(rec, series) {
		bool table;

		if (!recording_leads_group(rec, series))
			continue;
		table = recording_group_count(rec, &series->key);
		if (table || after_table)
			fputc('\n', out);
		after_table = table;
		report_group(out, MARKUP_TEXT, rec, &series->key);
	}
	fputc('\n', out);
}

static void print_caveat(void *out, const char *sentence)
{
	text_wrap(out, "* ", "%s", sentence);
}

static void print_histogram(FILE *out, const struct recording *rec,
			    const struct series *series)
{
	const struct hist *hist = &series->hist;

	fputc('\n', out);
	text_wrap(out, "", "%s: %s", series->function,
		  word_series(&series->key).text);
	fprintf(out, "  %s of %s timed", word_count(hist->timed, 10).text,
		word_at_least(word_count(series->count, 10),
			      series->coverage == COVERAGE_PARTIAL)
			.text);
	if (series->calibrated)
		fprintf(out, "; net mean %s, p50 %s, p99 %s",
			corrected(rec, series, hist->sum / hist->timed).text,
			corrected(rec, series, hist_percentile(hist, 50)).text,
			corrected(rec, series, hist_percentile(hist, 99)).text);
	fputc('\n', out);
	histogram_print(out, hist, clock_unit(rec->clock));
}

void report_print(FILE *out, const struct recording *rec)
{
	report_heading(out, MARKUP_TEXT, rec);
	print_tables(out, rec);
	report_legend(rec, print_caveat, out);
	caveats_tell(rec, print_caveat, out);
	domains_print(out, MARKUP_TEXT, rec);
	recording_for_each_series(rec, series)
		if (series->hist.timed)
			print_histogram(out, rec, series);
	slow_events_print(out, MARKUP_TEXT, rec);
	processes_print(out, MARKUP_TEXT, rec);
	stacks_print(out, rec);
}
