// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "analysis/essentials.h"
#include "analysis/figures.h"
#include "model/coverage.h"
#include "ops/ops.h"
#include "view/text/report.h"
#include "view/words.h"

static bool same_limit(const struct series *a, const struct series *b)
{
	return a->limit && b->limit && !strcmp(a->limit, b->limit) &&
	       a->coverage == b->coverage;
}

/* The series that have the same limit as @limited, as far as a report names them. */
struct limit_list {
	const struct recording *rec;
	enum verbosity verbosity;
	const struct series *limited;
};

static bool is_listed(const struct limit_list *list,
		      const struct series *series)
{
	return same_limit(series, list->limited) &&
	       (list->verbosity == VERBOSITY_FULL ||
		limit_is_essential(list->rec, series));
}

static bool leads_its_list(const struct limit_list *list)
{
	recording_for_each_series(list->rec, series)
		if (is_listed(list, series))
			return series == list->limited;
	return false;
}

/* Whether every path of @op that a report shows has the limit, in @limited's engine. */
static bool limits_all_of(const struct recording *rec,
			  const struct series *limited, const char *op)
{
	recording_for_each_series(rec, series) {
		const struct series_key *key = &series->key;

		if (!strcmp(key->op, op) &&
		    !strcmp(key->engine, limited->key.engine) &&
		    has_row_in_report(series) && !same_limit(series, limited))
			return false;
	}
	return true;
}

/* A path of the list, or its operation if all its paths do. */
static const char *name_if_limited(const struct recording *rec,
				   const struct series *series,
				   const void *context)
{
	const struct limit_list *list = context;

	if (!is_listed(list, series))
		return NULL;
	if (limits_all_of(rec, list->limited, series->key.op))
		return series->key.op;
	return path_name(&series->key);
}

static const char *limit_text(const struct limit_list *list)
{
	static const char *const consequences[NR_COVERAGES] = {
		[COVERAGE_COMPLETE] = "",
		[COVERAGE_PARTIAL] = " (counts are lower bounds)",
		[COVERAGE_NONE] = " (unobservable)",
	};
	const struct series *series = list->limited;

	return phrase("%s%s: %s", list_series(list->rec, name_if_limited, list),
		      consequences[series->coverage], series->limit);
}

/* Whether the limits of the two go in one note, which gives their remedy once. */
static bool share_a_note(enum verbosity verbosity, const struct series *a,
			 const struct series *b)
{
	return verbosity == VERBOSITY_BRIEF ? !strcmp(a->remedy, b->remedy) :
					      same_limit(a, b);
}

/* Prints nothing if the note of @first's limit is an earlier series' to print. */
static void print_limits_with(FILE *out, enum markup markup,
			      enum verbosity verbosity,
			      const struct recording *rec,
			      const struct series *first)
{
	const char *text = "";

	recording_for_each_series(rec, series) {
		struct limit_list list = { rec, verbosity, series };

		if (!leads_its_list(&list) ||
		    !share_a_note(verbosity, series, first))
			continue;
		if (!*text && series != first)
			return;
		phrase_append(&text, ". ", limit_text(&list));
	}
	print_note(out, markup, "%s; %s.", text, first->remedy);
}

static void print_estimate(FILE *out, enum markup markup,
			   const struct recording *rec,
			   const struct series *series)
{
	const char *name = series_name(&series->key), *doubt = "";
	struct estimate cost;

	if (!series_estimate(series, &cost))
		return;
	if (!series->samples) {
		print_note(
			out, markup,
			"Estimate: %s (%s) averages under %s; no clock sample fell in it, so record for longer.",
			series->function, name,
			duration_text(rec->clock, cost.high_ns));
		return;
	}
	if (coverage_has_loss(rec, series))
		doubt = " It is shared among too few stores, as some were lost.";
	print_note(
		out, markup,
		"Estimate: %s (%s) averages %s, 95%% interval %s to %s, from %s clock samples.%s",
		series->function, name, duration_text(rec->clock, cost.mean_ns),
		duration_text(rec->clock, cost.low_ns),
		duration_text(rec->clock, cost.high_ns),
		count_text(series->samples), doubt);
}

static const char *name_with_estimate(const struct recording *rec,
				      const struct series *series,
				      const void *unused)
{
	struct estimate cost;

	if (!estimate_is_essential(series) || !series_estimate(series, &cost))
		return NULL;
	return phrase("%s %s (%s to %s%s)", path_with_place(&series->key),
		      duration_text(rec->clock, cost.mean_ns),
		      duration_text(rec->clock, cost.low_ns),
		      duration_text(rec->clock, cost.high_ns),
		      coverage_has_loss(rec, series) ?
			      "; too high, as some stores were lost" :
			      "");
}

static void print_useful_estimates(FILE *out, enum markup markup,
				   const struct recording *rec)
{
	const char *list = list_series(rec, name_with_estimate, NULL);

	if (*list)
		print_note(
			out, markup,
			"Estimated means, from clock samples, with 95%% intervals: %s.",
			list);
}

/* What only a newer maplescope understands. */
static void print_unknown(FILE *out, enum markup markup,
			  const struct recording *rec)
{
	const char *ops = "";

	recording_for_each_series(rec, series)
		if (!operation_named(series->key.op)->name)
			phrase_append_once(&ops, ", ", series->key.op);
	if (*ops)
		print_note(
			out, markup,
			"Operations that this maplescope does not know are shown, but are in no total or ranking: %s. Use a newer one.",
			ops);
}

/* Returns whether the recording is known to have lost nothing. */
static bool print_losses(FILE *out, enum markup markup,
			 const struct recording *rec)
{
	bool any = false;

	for_each_in(loss, rec->losses, rec->nr_losses) {
		if (!loss->count)
			continue;
		print_note(out, markup, "Lost: %s %s (%s).",
			   count_text(loss->count), loss->meaning, loss->name);
		any = true;
	}
	/* Not every loss has a number: a CPU that goes offline leaves none. */
	recording_for_each_series(rec, series)
		any |= coverage_has_loss(rec, series);
	/* What a replay's capture lost is in its notes. */
	return !any && !rec->replay.batch;
}

static void print_ending(FILE *out, enum markup markup,
			 enum verbosity verbosity, bool lost_nothing)
{
	const char *text = "";

	if (lost_nothing)
		append_sentences(&text, "No events were lost.");
	if (verbosity == VERBOSITY_BRIEF && markup != MARKUP_HTML)
		append_sentences(
			&text, "This is a summary; --full prints everything.");
	if (*text)
		print_note(out, markup, "%s", text);
}

void caveats_print(FILE *out, enum markup markup, enum verbosity verbosity,
		   const struct recording *rec)
{
	bool is_full = verbosity == VERBOSITY_FULL;

	if (is_full)
		recording_for_each_series(rec, series)
			print_estimate(out, markup, rec, series);
	else
		print_useful_estimates(out, markup, rec);
	for_each_operation(op)
		if (op->remark && op->remark(rec) &&
		    (is_full || remark_is_essential(rec, op->name)))
			print_note(out, markup, "%s", op->remark(rec));
	recording_for_each_series(rec, series)
		if (leads_its_list(
			    &(struct limit_list){ rec, verbosity, series }))
			print_limits_with(out, markup, verbosity, rec, series);
	for_each_in(note, rec->notes, rec->nr_notes)
		if (is_full || note_is_essential(rec, *note))
			print_note(out, markup, "%s", *note);
	if (recording_mixes_clocksources(rec))
		print_note(
			out, markup,
			"The merged runs had different clocksources, so each percentile mixes unlike durations.");
	print_unknown(out, markup, rec);
	print_ending(out, markup, verbosity, print_losses(out, markup, rec));
}
