// SPDX-License-Identifier: GPL-2.0-only
#include "view/text/runs.h"
#include "base/text.h"
#include "model/coverage.h"
#include "ops/ops.h"
#include "view/text/report.h"
#include "view/words.h"

static bool is_first_in_total(const struct operation *op)
{
	for_each_operation(other)
		if (other->total == op->total)
			return other == op;
	return false;
}

/* ", >=4,012 stores", or "" if they were not asked for. */
static const char *events_in_total(const struct recording *rec,
				   const struct op_total *total)
{
	bool is_listed = false, is_observed = false, lacks_some = false;
	uint64_t count = 0;

	recording_for_each_series(rec, series) {
		if (operation_named(series->key.op)->total != total)
			continue;
		is_listed = true;
		is_observed |= series->coverage != COVERAGE_NONE;
		lacks_some |= series->coverage != COVERAGE_COMPLETE;
		count += series->count;
	}
	if (!is_listed)
		return "";
	if (!is_observed)
		return phrase(", %s unobservable", total->events_in_full);
	return phrase(", %s %s", at_least(count_text(count), lacks_some),
		      total->events_in_full);
}

static bool has_loss(const struct recording *rec)
{
	recording_for_each_series(rec, series)
		if (coverage_has_loss(rec, series))
			return true;
	return false;
}

static const char *length_text(enum clock_kind clock, uint64_t ns)
{
	return phrase("%s%s", duration_text(clock, (double)ns),
		      clock == CLOCK_KIND_INSTRUCTIONS ?
			      " on the instruction clock" :
			      "");
}

void run_line_print(FILE *out, struct runs_summary *summary,
		    const struct recording *rec)
{
	if (!summary->count++)
		summary->shortest_ns = rec->duration_ns;
	summary->shortest_ns = MIN(summary->shortest_ns, rec->duration_ns);
	summary->longest_ns = MAX(summary->longest_ns, rec->duration_ns);
	summary->nr_with_loss += has_loss(rec);
	summary->clock = rec->clock;

	fprintf(out, "run %u of %u: %s", summary->count, summary->wanted,
		length_text(rec->clock, rec->duration_ns));
	for_each_operation(op)
		if (op->total && is_first_in_total(op))
			fputs(events_in_total(rec, op->total), out);
	if (has_loss(rec))
		fputs(", some lost", out);
	if (rec->rate.untraced)
		fprintf(out, "; %s a second untraced",
			printed_rate_text(rec->rate.untraced));
	fputc('\n', out);
}

void runs_summary_print(FILE *out, const struct runs_summary *summary,
			const char *folder, const char *first_file)
{
	char *where = text_escape(folder), *first = text_escape(first_file);

	fprintf(out, "\nKept %u of %u runs in %s", summary->count,
		summary->wanted, where);
	if (summary->count > 1)
		fprintf(out, "; they took %s to %s",
			duration_text(summary->clock,
				      (double)summary->shortest_ns),
			length_text(summary->clock, summary->longest_ns));
	fputs(".\n", out);
	if (summary->nr_with_loss)
		fprintf(out,
			"Events were lost in %u of them; their reports say why.\n",
			summary->nr_with_loss);
	fprintf(out, "To see one: maplescope report %s\n", first);
	free(where);
	free(first);
}
