// SPDX-License-Identifier: GPL-2.0-only

#include <math.h>
#include <string.h>

#include "analysis/coarse_clock.h"
#include "analysis/resolution.h"
#include "base/text.h"
#include "model/coverage.h"
#include "ops/ops.h"
#include "view/text/histogram.h"
#include "view/text/profile.h"
#include "view/text/report.h"
#include "view/words.h"

#define USUAL_PAGE_SIZE 4096

/* A labelled line of the heading. */
static PRINTF_LIKE(4, 5) void print_fact(FILE *out, enum markup markup,
					 const char *label, const char *fmt,
					 ...)
{
	const char *text;
	va_list args;

	va_start(args, fmt);
	text = vphrase(fmt, args);
	va_end(args);
	if (markup == MARKUP_TEXT)
		text_wrap(out, phrase("%-9s", label), "%s", text);
	else
		print_paragraph(out, markup, "%s: %s", label, text);
}

const char *printed_rate_text(double rate)
{
	return rate >= 1000 && rate < 1e15 ? count_text(llround(rate)) :
					     phrase("%.4g", rate);
}

/* What the command cost with no probe attached. */
static const char *untraced_text(const struct recording *rec)
{
	bool instructions = rec->clock == CLOCK_KIND_INSTRUCTIONS;
	const char *time = duration_text(
		rec->clock,
		(double)rec->untraced.ns / (double)MAX(rec->untraced.ops, 1));
	const char *cpu_time =
		phrase("%s%s of CPU time",
		       duration_text(rec->clock, (double)rec->untraced.cpu_ns),
		       instructions ? " instructions" : "");
	const char *what = rec->untraced.ops ? "an operation" : "the command";

	if (!rec->untraced.cpu_ns)
		return phrase("%s for %s", time, what);
	if (instructions && !rec->untraced.ops)
		return phrase("%s for %s", cpu_time, what);
	return phrase("%s for %s, and %s in all", time, what, cpu_time);
}

static void print_untraced(FILE *out, enum markup markup,
			   const struct recording *rec)
{
	size_t lines = rec->output.lines.count;

	if (rec->rate.untraced)
		print_fact(out, markup, "rate",
			   "%s a second untraced%s, as the command printed it",
			   printed_rate_text(rec->rate.untraced),
			   rec->rate.traced ?
				   phrase(" and %s traced",
					  printed_rate_text(rec->rate.traced)) :
				   "");
	if (rec->untraced.ns)
		print_fact(out, markup, "untraced", "%s", untraced_text(rec));
	if (lines)
		print_fact(
			out, markup, "output",
			"%s line%s kept%s; see 'maplescope export --format output'",
			count_text(lines), lines == 1 ? "" : "s",
			rec->output.left_out_bytes ? " from its end" : "");
}

/* Whoever reads a pasted report cannot see this in the kernel's release. */
static void print_debugging(FILE *out, enum markup markup,
			    const struct recording *rec)
{
	static const char *const slow_options[] = { "CONFIG_KASAN",
						    "CONFIG_LOCKDEP",
						    "CONFIG_SLUB_DEBUG_ON" };
	const char *found = "";

	for_each_in(option, rec->kernel.options, rec->kernel.nr_options)
		for_each_in(slow, slow_options, ARRAY_SIZE(slow_options))
			if (!strcmp(option->name, *slow))
				found = phrase("%s%s%s", found,
					       *found ? ", " : "", *slow);
	if (*found)
		print_fact(
			out, markup, "debug",
			"%s: counts hold, but durations and shares are far from a production kernel's",
			found);
}

/* "x86_64", or "aarch64 with 64 KiB pages" */
static const char *architecture_text(const struct recording *rec)
{
	uint64_t page_size = rec->machine.page_size;

	if (!page_size || page_size == USUAL_PAGE_SIZE)
		return rec->machine.arch;
	return phrase("%s with %s pages", rec->machine.arch,
		      kib_text(page_size));
}

void report_heading(FILE *out, enum markup markup, const struct recording *rec)
{
	bool instructions = rec->clock == CLOCK_KIND_INSTRUCTIONS;

	print_fact(out, markup, "kernel", "%s, %s, %s (%s)",
		   rec->kernel.release, architecture_text(rec),
		   counted_text(rec->machine.cpus, "CPU"), rec->machine.cpu);
	print_debugging(out, markup, rec);
	if (rec->command && rec->exit_status > 0)
		print_fact(out, markup, "command", "%s (exit status %d)",
			   rec->command, rec->exit_status);
	else if (rec->command)
		print_fact(out, markup, "command", "%s", rec->command);
	print_fact(out, markup, "target", "%s, for %s%s", rec->target,
		   duration_text(rec->clock, (double)rec->duration_ns),
		   instructions ? " on the instruction clock" : "");
	print_untraced(out, markup, rec);
	if (rec->layout >= 0)
		print_fact(out, markup, "layout", "%lld padding VMAs",
			   (long long)rec->layout);
	print_fact(out, markup, "clock", "%s: %s%s", clock_names[rec->clock],
		   clock_meanings[rec->clock], clocksource_text(rec));
	print_fact(out, markup, "overhead", "%s", overhead_text(rec));
}

/* A raw duration, less the probe's cost. */
static const char *unmarked_net_text(const struct recording *rec,
				     const struct series *series, uint64_t raw)
{
	uint64_t net = series_corrected(series, raw);

	return net ? duration_text(rec->clock, (double)net) : "<probe";
}

static const char *net_text(const struct recording *rec,
			    const struct series *series, uint64_t raw)
{
	return if_unresolved(
		unmarked_net_text(rec, series, raw),
		is_unresolved(rec, series,
			      (double)series_corrected(series, raw)));
}

static const char *net_mean_text(const struct recording *rec,
				 const struct series *series)
{
	uint64_t raw = series->hist.sum / series->hist.timed;

	return if_unresolved(unmarked_net_text(rec, series, raw),
			     whole_mean_is_unresolved(rec, series));
}

/* A row of a group's table: for all of @series, or for @part of it. */
static void print_row(struct table *table, const struct recording *rec,
		      const struct series *series,
		      const struct series_case *part)
{
	const struct hist *hist = part ? &part->hist : &series->hist;
	uint64_t count = part ? part->count : series->count;
	const char *what = part ? phrase("  %s", part->name) : series->function;
	const char *star = hist->timed && hist->timed < count ? "*" : "";
	const char *net = "-";

	if (hist->timed && series->calibrated)
		net = net_text(rec, series, hist_percentile(hist, 50));
	table_row(table, part ? "" : series->key.path,
		  phrase("%s%s", what, star), events_text(series, count),
		  rough_share_text(count,
				   recording_group_count(rec, &series->key),
				   coverage_group_has_loss(rec, &series->key)),
		  percentile_text(rec->clock, hist, 50),
		  percentile_text(rec->clock, hist, 99),
		  percentile_text(rec->clock, hist, 100), net);
}

static void print_series(struct table *table, const struct recording *rec,
			 const struct series *series)
{
	if (series->coverage == COVERAGE_NONE) {
		table_row(table, series->key.path, series->function,
			  "unobservable");
		return;
	}
	print_row(table, rec, series, NULL);
	for (size_t i = 0; i < series->nr_cases; i++)
		print_row(table, rec, series, &series->cases[i]);
}

bool has_row_in_report(const struct series *series)
{
	return series->count || strcmp(series->key.path, UNKNOWN_PATH) != 0;
}

static const char *why_empty(const struct recording *rec,
			     const struct series_key *group)
{
	bool all_complete = true, all_unobservable = true;

	for_each_in_group(rec, group, series) {
		all_complete &= series->coverage == COVERAGE_COMPLETE;
		all_unobservable &= series->coverage == COVERAGE_NONE;
	}
	if (all_unobservable)
		return "unobservable";
	return all_complete ? "none" : "none seen, but not every one can be";
}

/* A member of the group that could be observed, if there is one. */
static const struct series *observed_in(const struct recording *rec,
					const struct series_key *group)
{
	for_each_in_group(rec, group, series)
		if (series->coverage != COVERAGE_NONE)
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
	const char *cost = "";

	if (!total || !any) {
		print_paragraph(out, markup, "%s%s: %s", group_title(group),
				scope, why_empty(rec, group));
		return;
	}
	if (any->calibrated)
		cost = phrase(", probe cost %s",
			      duration_text(rec->clock, (double)any->probe_ns));
	print_paragraph(out, markup, "%s%s: %s by %s%s", group_title(group),
			scope,
			at_least(count_text(total),
				 coverage_group_is_partial(rec, group)),
			any->source, cost);
	table_row(&table, "path", "function", "count", "share", "p50", "p99",
		  "max", "net p50");
	for_each_in_group(rec, group, series)
		if (has_row_in_report(series))
			print_series(&table, rec, series);
	table_end(&table);
}

/* Whether any of its net figures is marked. No p99 is unless the median is too. */
static bool shows_unresolved(const struct recording *rec,
			     const struct series *series)
{
	const struct hist *hist = &series->hist;

	for_each_in(part, series->cases, series->nr_cases)
		if (median_is_unresolved(rec, series, &part->hist))
			return true;
	return whole_mean_is_unresolved(rec, series) ||
	       median_is_unresolved(rec, series, hist) ||
	       culprits_show_unresolved(rec, series);
}

static void explain_unresolved(FILE *out, enum markup markup,
			       const struct recording *rec)
{
	const char *limits = "";

	recording_for_each_series(rec, series)
		if (shows_unresolved(rec, series))
			phrase_append_once(&limits, " or ",
					   resolution_text(rec, series));
	if (*limits)
		print_note(
			out, markup,
			"A net figure with ? is within %s, and cannot be told from zero.",
			limits);
}

void report_legend(FILE *out, enum markup markup, const struct recording *rec)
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
		print_note(
			out, markup,
			"A count with >= is a lower bound, and shares are of the events seen.");
	if (has_loss)
		print_note(
			out, markup,
			"Shares with ~, and the durations beside them, lack the events that were lost.");
	if (partly_timed)
		print_note(
			out, markup,
			"In a starred row only some were timed, and those may not be typical.");
	if (corrections)
		print_note(
			out, markup,
			"p50, p99 and max are raw. Net figures have the probe's cost taken off.");
	explain_unresolved(out, markup, rec);
	coarse_clock_print(out, markup, rec);
}

/* An empty group takes one line, and several in a row need no space between them. */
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

static void print_histogram(FILE *out, const struct recording *rec,
			    const struct series *series)
{
	const struct hist *hist = &series->hist;

	fputc('\n', out);
	text_wrap(out, "", "%s: %s", series->function,
		  series_name(&series->key));
	fprintf(out, "  %s of %s timed", short_count_text(hist->timed, 10),
		at_least(short_count_text(series->count, 10),
			 series->coverage == COVERAGE_PARTIAL));
	if (series->calibrated)
		fprintf(out, "; net mean %s, p50 %s, p99 %s",
			net_mean_text(rec, series),
			net_text(rec, series, hist_percentile(hist, 50)),
			net_text(rec, series, hist_percentile(hist, 99)));
	fputc('\n', out);
	histogram_print(out, hist, clock_unit(rec->clock));
}

void report_print(FILE *out, const struct recording *rec)
{
	const char *answer = recording_answer(rec);

	if (answer) {
		print_paragraph(out, MARKUP_TEXT, "%s", answer);
		fputc('\n', out);
	}
	report_heading(out, MARKUP_TEXT, rec);
	if (rec->profile.event || rec->profile.limit) {
		fputc('\n', out);
		profile_print(out, MARKUP_TEXT, rec);
	}
	print_tables(out, rec);
	report_legend(out, MARKUP_TEXT, rec);
	caveats_print(out, MARKUP_TEXT, rec);
	footprints_print(out, MARKUP_TEXT, rec);
	domains_print(out, MARKUP_TEXT, rec);
	recording_for_each_series(rec, series)
		if (series->hist.timed)
			print_histogram(out, rec, series);
	slow_events_print(out, MARKUP_TEXT, rec);
	processes_print(out, MARKUP_TEXT, rec);
	stacks_print(out, rec);
}
