// SPDX-License-Identifier: GPL-2.0-only
/* Explains the marks and the words of a comparison's tables. */
#include <stdlib.h>
#include <string.h>

#include "analysis/doubt.h"
#include "analysis/memory.h"
#include "analysis/replays.h"
#include "view/text/comparison.h"
#include "view/text/verdicts.h"

static bool uses_mark(const struct comparison *cmp, const struct rows *rows,
		      char mark)
{
	for_each_row(rows, row)
		for (int side = 0; side < NR_SIDES; side++)
			if (strchr(row_value(cmp, row, side), mark))
				return true;
	return false;
}

static const char *memory_legend(const struct rows *rows)
{
	bool has_allocated = false, has_means = false;
	const char *legend = "";

	for_each_row(rows, row) {
		if (!row->item || row->item->kind != ITEM_MEMORY)
			continue;
		has_allocated |= row->metric == METRIC_NODES_ALLOCATED;
		has_means |= memory_varies(row->item);
	}
	if (has_allocated)
		append_sentences(
			&legend,
			"\"Allocated\" counts nodes, those that were freed again included.");
	if (has_means)
		append_sentences(
			&legend,
			"The figures of memory are means over the runs.");
	return legend;
}

const char *rows_legend(const struct comparison *cmp, const struct rows *rows)
{
	static const struct {
		char mark;
		const char *meaning;
	} marks[] = {
		{ '>',
		  "A figure with >= is a lower bound, and shares are of the events seen." },
		{ '~', "A figure with ~ lacks events that were lost." },
		{ '*', "For a figure with * only some events were timed." },
		{ '?',
		  "A figure with ? rests on net durations within the probe's jitter or the clock's step; two such are not compared." },
	};
	const char *legend = "";

	for_each_in(each, marks, ARRAY_SIZE(marks))
		if (uses_mark(cmp, rows, each->mark))
			append_sentences(&legend, each->meaning);
	for_each_row(rows, row)
		if (row->item && row->metric == METRIC_STORE_RATE)
			append_sentences(
				&legend,
				phrase("Stores/s is of the traced runs' %s time, less an estimate of the probes'; --rate measures the speed untraced.",
				       cmp->work.waits_differ ? "elapsed" :
								"CPU"));
	append_sentences(&legend, memory_legend(rows));
	return legend;
}

static bool any_is_too_noisy(const struct comparison *cmp)
{
	for_each_result(cmp, item, metric)
		if (row_is_listed(cmp, item, metric) &&
		    !strcmp(verdict_text(&item->results[metric]), TOO_NOISY))
			return true;
	return false;
}

static bool any_is_hidden_by_step(const struct comparison *cmp)
{
	for_each_result(cmp, item, metric)
		if (row_is_listed(cmp, item, metric) &&
		    step_hides_change(cmp, item, metric))
			return true;
	return false;
}

void comparison_legend(FILE *out, enum markup markup,
		       const struct comparison *cmp)
{
	struct rows rows = rows_listed(cmp);
	const char *legend = rows_legend(cmp, &rows);

	free(rows.all);
	if (!cmp->same_clock && !*legend)
		return;
	if (!cmp->is_one_sided && any_is_hidden_by_step(cmp))
		phrase_append(
			&legend, " ",
			"Percentiles within one step of the clock of each other are unsure; go by the net mean.");
	if (!cmp->is_one_sided && any_is_too_noisy(cmp))
		phrase_append(
			&legend, " ",
			phrase("\"Too noisy\" means that no change was found, but that the interval has room for one of over %g%%.",
			       100 * MOST_HIDDEN_CHANGE));
	if (cmp->same_clock && side_is_replayed(&cmp->sides[BASE]))
		phrase_append(
			&legend, " ",
			cmp->sides[BASE].allocator ?
				"A net time is less the clock's own." :
				"A net time is less the clock's own. Iteration is for each range, and memory is at the capture's peak.");
	else if (cmp->same_clock)
		phrase_append(
			&legend, " ",
			"A store's net mean here leaves out the slowest 1%. An estimate is a mean from sampling.");
	else
		phrase_append(&legend, " ", "Durations are not shown.");
	fputc('\n', out);
	print_paragraph(out, markup, "%s", legend);
}
