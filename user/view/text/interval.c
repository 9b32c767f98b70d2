// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/figures.h"
#include "view/text/profile.h"
#include "view/text/report.h"
#include "view/words.h"

#define ROW "%9s %-45s %10s %6s %6s\n"

static void print_profile(FILE *out, const char *time,
			  const struct recording *now,
			  const struct recording *before)
{
	struct profile gain =
		profile_since(&now->profile, before ? &before->profile : NULL);

	if (profile_totals(&gain).cpu.samples >= LEAST_PROFILE_SAMPLES)
		fprintf(out, "%9s tree: %s\n", time, profile_line(&gain));
	profile_free(&gain);
}

void interval_print(FILE *out, const struct recording *now,
		    const struct recording *before)
{
	static const struct series none;
	const char *time = phrase("%.2fs", (double)now->duration_ns / 1e9);
	bool quiet = true;

	if (!before)
		fprintf(out, ROW, "until",
			phrase("series (raw, %s clock)",
			       clock_names[now->clock]),
			"count", "p50", "p99");
	recording_for_each_series(now, series) {
		const struct series *old =
			before ? recording_find(before, &series->key) : NULL;

		const char *name;
		struct hist gain;
		uint64_t count;

		if (!old)
			old = &none;
		if (series->count <= old->count)
			continue;
		hist_since(&gain, &series->hist, &old->hist);
		count = series->count - old->count;
		name = phrase("%s%s", series_name(&series->key),
			      is_partly_timed(gain.timed, count) ? "*" : "");
		fprintf(out, ROW, time, name, events_text(series, count),
			percentile_text(now->clock, &gain, 50),
			percentile_text(now->clock, &gain, 99));
		quiet = false;
	}
	if (quiet)
		fprintf(out, "%9s no events\n", time);
	print_profile(out, time, now, before);
}
