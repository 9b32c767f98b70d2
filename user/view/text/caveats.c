// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "analysis/estimate.h"
#include "base/text.h"
#include "model/coverage.h"
#include "ops/ops.h"
#include "view/text/caveats.h"
#include "view/text/domains.h"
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

/* Names the paths that share a limit, or the operation if it is all of its paths. */
static void name_subjects(FILE *out, const struct recording *rec,
			  const struct series *limited)
{
	unsigned int paths[NR_OPS] = {};
	bool some_spared[NR_OPS] = {};
	const char *separator = "";

	recording_for_each_series(rec, series) {
		enum op op = series->key.op_id;

		if (same_limit(series, limited))
			paths[op] |= 1U << series->key.path_id;
		else if (!strcmp(series->key.engine, limited->key.engine) &&
			 (series->count || series->key.path_id != PATH_UNKNOWN))
			some_spared[op] = true;
	}
	for (enum op op = 0; op < NR_OPS; op++) {
		if (paths[op] && !some_spared[op]) {
			fprintf(out, "%s%s", separator, op_names[op]);
			separator = ", ";
			continue;
		}
		for (int path = 0; path < NR_PATHS; path++) {
			if (!(paths[op] >> path & 1))
				continue;
			fputs(separator, out);
			if (op != OP_STORE)
				fprintf(out, "%s ", op_names[op]);
			fputs(path_names[path], out);
			separator = ", ";
		}
	}
}

static char *limit_sentence(const struct recording *rec,
			    const struct series *series)
{
	static const char *const verdicts[NR_COVERAGES] = {
		[COVERAGE_COMPLETE] = "",
		[COVERAGE_PARTIAL] = " (counts are lower bounds)",
		[COVERAGE_NONE] = " (unobservable)",
	};
	char *sentence;
	FILE *out = text_stream(&sentence);

	name_subjects(out, rec, series);
	fprintf(out, "%s: %s; %s.", verdicts[series->coverage], series->limit,
		series->remedy);
	fclose(out);
	return sentence;
}

static char *estimate_sentence(const struct recording *rec,
			       const struct series *series)
{
	const char *doubt =
		coverage_has_loss(rec, series) ?
			" It is shared among too few stores, as some were lost." :
			"";
	struct estimate cost;

	if (!series_estimate(series, &cost))
		return NULL;
	if (!series->samples)
		return xasprintf(
			"Estimate: %s (%s) averages under %s; no clock sample fell in it, so record for longer.",
			series->function, word_series(&series->key).text,
			word_duration(rec->clock, cost.high_ns).text);
	return xasprintf(
		"Estimate: %s (%s) averages %s, 95%% interval %s to %s, from %s clock samples.%s",
		series->function, word_series(&series->key).text,
		word_duration(rec->clock, cost.mean_ns).text,
		word_duration(rec->clock, cost.low_ns).text,
		word_duration(rec->clock, cost.high_ns).text,
		word_count(series->samples, 0).text, doubt);
}

/* Takes over @sentence, which may be NULL. */
static void tell(void (*say)(void *context, const char *sentence),
		 void *context, char *sentence)
{
	if (sentence)
		say(context, sentence);
	free(sentence);
}

void caveats_tell(const struct recording *rec,
		  void (*say)(void *context, const char *sentence),
		  void *context)
{
	bool lost = false, marked = false;

	recording_for_each_series(rec, series)
		tell(say, context, estimate_sentence(rec, series));
	for_each_operation(op)
		if (op->remark && op->remark(rec))
			say(context, op->remark(rec));
	recording_for_each_series(rec, series)
		if (is_first_with_limit(rec, series))
			tell(say, context, limit_sentence(rec, series));
	for (size_t i = 0; i < rec->nr_notes; i++)
		say(context, rec->notes[i]);
	for (size_t i = 0; i < rec->nr_losses; i++) {
		const struct loss *loss = &rec->losses[i];

		if (!loss->count)
			continue;
		tell(say, context,
		     xasprintf("Lost: %s %s (%s).",
			       word_count(loss->count, 0).text, loss->meaning,
			       loss->name));
		lost = true;
	}
	/* Not every loss has a number: a CPU that goes offline leaves none. */
	recording_for_each_series(rec, series)
		marked |= coverage_has_loss(rec, series);
	if (!lost && !marked)
		say(context, "No events were lost.");
}
