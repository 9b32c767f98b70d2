// SPDX-License-Identifier: GPL-2.0-only
/* The table of each operation's paths, and the legend of those tables. */

#include <string.h>

#include "analysis/coarse_clock.h"
#include "analysis/essentials.h"
#include "analysis/resolution.h"
#include "model/coverage.h"
#include "ops/ops.h"
#include "view/text/report.h"
#include "view/words.h"

static const char *unmarked_net_text(const struct recording *rec,
				     const struct series *series, uint64_t raw)
{
	uint64_t net = series_corrected(series, raw);

	return net ? duration_text(rec->clock, (double)net) : "<probe";
}

const char *net_text(const struct recording *rec, const struct series *series,
		     uint64_t raw)
{
	return if_unresolved(
		unmarked_net_text(rec, series, raw),
		is_unresolved(rec, series,
			      (double)series_corrected(series, raw)));
}

const char *net_mean_text(const struct recording *rec,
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

static void print_series(struct table *table, enum verbosity verbosity,
			 const struct recording *rec,
			 const struct series *series)
{
	if (series->coverage == COVERAGE_NONE) {
		table_row(table, series->key.path, series->function,
			  "unobservable");
		return;
	}
	print_row(table, rec, series, NULL);
	for_each_in(part, series->cases, series->nr_cases)
		if (part->count || verbosity == VERBOSITY_FULL)
			print_row(table, rec, series, part);
}

bool has_row_in_report(const struct series *series)
{
	return series->count || strcmp(series->key.path, UNKNOWN_PATH) != 0;
}

static const char *why_empty(const struct recording *rec,
			     const struct series_key *group)
{
	static const char *const reasons[NR_COVERAGES] = {
		[COVERAGE_COMPLETE] = "none",
		[COVERAGE_PARTIAL] = "none seen, but not every one can be",
		[COVERAGE_NONE] = "unobservable",
	};

	return reasons[coverage_of_group(rec, group)];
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

static void print_group(FILE *out, enum markup markup, enum verbosity verbosity,
			const struct recording *rec,
			const struct series_key *group, bool names_columns)
{
	struct table table = { out, markup, { -10, -22, 10, 6, 6, 6, 6, 7 }, 0 };
	const struct series *any = observed_in(rec, group);
	uint64_t total = recording_group_count(rec, group);
	const char *scope = any && any->machine_wide ? ", machine-wide" : "";
	const char *cost = "";

	if (!total || !any) {
		print_title(out, markup, "%s%s: %s", group_title(group), scope,
			    why_empty(rec, group));
		return;
	}
	if (any->calibrated)
		cost = phrase(", probe cost %s",
			      duration_text(rec->clock, (double)any->probe_ns));
	print_title(out, markup, "%s%s: %s by %s%s", group_title(group), scope,
		    at_least(count_text(total),
			     coverage_group_is_partial(rec, group)),
		    any->source, cost);
	if (names_columns)
		table_row(&table, "path", "function", "count", "share", "p50",
			  "p99", "max", "net p50");
	for_each_in_group(rec, group, series)
		if (verbosity == VERBOSITY_FULL ? has_row_in_report(series) :
						  row_is_essential(rec, series))
			print_series(&table, verbosity, rec, series);
	table_end(&table);
}

void report_group(FILE *out, enum markup markup, const struct recording *rec,
		  const struct series_key *group)
{
	print_group(out, markup, VERBOSITY_FULL, rec, group, true);
}

/* An empty group takes one line, and several in a row need no space between them. */
static void print_all_groups(FILE *out, enum markup markup,
			     const struct recording *rec)
{
	bool after_table = true;

	recording_for_each_series(rec, series) {
		bool table;

		if (!recording_leads_group(rec, series))
			continue;
		table = recording_group_count(rec, &series->key);
		if (table || after_table)
			print_gap(out, markup);
		after_table = table;
		report_group(out, markup, rec, &series->key);
	}
}

/* As text they are one table, whose columns are named once. */
static void print_groups_with_events(FILE *out, enum markup markup,
				     const struct recording *rec)
{
	bool starts_table = true;

	recording_for_each_series(rec, series) {
		if (!recording_leads_group(rec, series) ||
		    !recording_group_count(rec, &series->key))
			continue;
		if (starts_table)
			print_gap(out, markup);
		print_group(out, markup, VERBOSITY_BRIEF, rec, &series->key,
			    starts_table);
		starts_table = markup != MARKUP_TEXT;
	}
}

void report_groups(FILE *out, enum markup markup, enum verbosity verbosity,
		   const struct recording *rec)
{
	if (verbosity == VERBOSITY_FULL)
		print_all_groups(out, markup, rec);
	else
		print_groups_with_events(out, markup, rec);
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
