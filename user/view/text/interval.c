// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/figures.h"
#include "view/text/interval.h"
#include "view/words.h"

#define ROW "%9s %-45s %10s %6s %6s\n"

void interval_print(FILE *out, const struct recording *now,
		    const struct recording *before)
{
	static const struct series none;
	struct word time = word_format("%.2fs", (double)now->duration_ns / 1e9);
	bool quiet = true;

	if (!before)
		fprintf(out, ROW, "until",
			word_format("series (raw, %s clock)",
				    clock_names[now->clock])
				.text,
			"count", "p50", "p99");
	recording_for_each_series(now, series) {
		const struct series *old =
			before ? recording_find(before, &series->key) : NULL;
		bool partial = series->coverage == COVERAGE_PARTIAL;
		struct word name;
		struct hist gain;
		uint64_t count;

		if (!old)
			old = &none;
		if (series->count <= old->count)
			continue;
		hist_since(&gain, &series->hist, &old->hist);
		count = series->count - old->count;
		name = word_format(
			"%s%s", word_series(&series->key).text,
			gain.timed && (double)gain.timed <
						MOSTLY_TIMED * (double)count ?
				"*" :
				"");
		fprintf(out, ROW, time.text, name.text,
			word_at_least(word_count(count, partial ? 8 : 10),
				      partial)
				.text,
			word_percentile(now->clock, &gain, 50).text,
			word_percentile(now->clock, &gain, 99).text);
		quiet = false;
	}
	if (quiet)
		fprintf(out, "%9s no events\n", time.text);
}
