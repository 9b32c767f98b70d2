// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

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

static bool is_first_with_limit(const struct recording *rec,
				const struct series *series)
{
	recording_for_each_series(rec, other)
		if (same_limit(other, series))
			return other == series;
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

/* A path that shares @limited's limit, or its operation if all its paths do. */
static const char *name_if_limited(const struct recording *rec,
				   const struct series *series,
				   const void *limited)
{
	if (!same_limit(series, limited))
		return NULL;
	if (limits_all_of(rec, limited, series->key.op))
		return series->key.op;
	return path_name(&series->key);
}

static void print_limit(FILE *out, enum markup markup,
			const struct recording *rec,
			const struct series *series)
{
	static const char *const consequences[NR_COVERAGES] = {
		[COVERAGE_COMPLETE] = "",
		[COVERAGE_PARTIAL] = " (counts are lower bounds)",
		[COVERAGE_NONE] = " (unobservable)",
	};

	print_note(out, markup, "%s%s: %s; %s.",
		   list_series(rec, name_if_limited, series),
		   consequences[series->coverage], series->limit,
		   series->remedy);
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

static void print_losses(FILE *out, enum markup markup,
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
	if (!any && !rec->replay.batch)
		print_note(out, markup, "No events were lost.");
}

void caveats_print(FILE *out, enum markup markup, const struct recording *rec)
{
	recording_for_each_series(rec, series)
		print_estimate(out, markup, rec, series);
	for_each_operation(op)
		if (op->remark && op->remark(rec))
			print_note(out, markup, "%s", op->remark(rec));
	recording_for_each_series(rec, series)
		if (is_first_with_limit(rec, series))
			print_limit(out, markup, rec, series);
	for (size_t i = 0; i < rec->nr_notes; i++)
		print_note(out, markup, "%s", rec->notes[i]);
	if (recording_mixes_clocksources(rec))
		print_note(
			out, markup,
			"The merged runs had different clocksources, so each percentile mixes unlike durations.");
	print_unknown(out, markup, rec);
	print_losses(out, markup, rec);
}
