// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "analysis/ranking.h"
#include "view/chart/recording_plots.h"
#include "view/text/profile.h"

/* So many bars fit on a phone's first screen. */
#define MOST_PATHS 7

static bool lacks_durations(const struct recording *rec,
			    const struct series *series)
{
	return series->hist.timed < series->count ||
	       coverage_has_loss(rec, series);
}

static struct bar_row mix_row(const struct recording *rec,
			      const struct series *series)
{
	uint64_t total = recording_group_count(rec, &series->key);
	bool has_loss = coverage_group_has_loss(rec, &series->key);
	const char *share = rough_share_text(series->count, total, has_loss);
	const char *events = short_count_text(series->count, has_loss ? 6 : 7);

	events = at_least(events, series->coverage == COVERAGE_PARTIAL);
	return (struct bar_row){ .name = series->key.path,
				 .values = { phrase("%s (%s)", share, events) },
				 .sizes = { (double)series->count, NAN } };
}

void plot_series(struct canvas *canvas, const struct recording *rec,
		 const struct series *series)
{
	plot_distributions(
		canvas,
		phrase("%s%s", function_with_place(series),
		       lacks_durations(rec, series) ? ", *not all timed" : ""),
		&(struct curve){ NULL, &series->hist }, 1);
}

void plot_group(struct canvas *canvas, const struct recording *rec,
		const struct series_key *group)
{
	struct bar_row *rows = xcalloc(rec->nr_series, sizeof(*rows));
	struct curve *curves = xcalloc(rec->nr_series, sizeof(*curves));
	size_t count = 0;

	for_each_in_group(rec, group, series) {
		const char *star = lacks_durations(rec, series) ? "*" : "";

		if (!series->count)
			continue;
		rows[count] = mix_row(rec, series);
		curves[count].name = phrase("%s%s", series->key.path, star);
		curves[count++].hist = &series->hist;
	}
	if (count > 1)
		plot_bars(canvas, phrase("Path mix: %s", group_title(group)),
			  rows, count);
	plot_percentiles(canvas, group_title(group), curves, count);
	plot_heat(canvas, rec, group);
	for_each_in_group(rec, group, series)
		plot_series(canvas, rec, series);
	free(rows);
	free(curves);
}

void plot_profile(struct canvas *canvas, const struct profile *profile)
{
	struct profile summary = profile_summary(profile, BY_ACTIVITY);
	struct bar_row *rows = xcalloc(summary.nr_rows + 1, sizeof(*rows));
	struct sampled cpu = profile_totals(profile).cpu;
	size_t count = 0;

	for (enum realm realm = 0; realm < REALM_PROBE; realm++) {
		for_each_profile_row(&summary, row) {
			if (row->key.realm != realm)
				continue;
			rows[count++] = (struct bar_row){
				phrase("%s%s",
				       realm == REALM_TREE ? "tree: " : "",
				       row->key.activity),
				{ phrase("%s (%s)",
					 profile_share_text(row->sampled, cpu),
					 profile_interval_text(row->sampled,
							       cpu)) },
				{ (double)row->sampled.cpu_ns, NAN }
			};
		}
	}
	if (cpu.samples >= LEAST_PROFILE_SAMPLES)
		plot_bars(canvas, "CPU time by activity, with 95% intervals",
			  rows, count);
	free(rows);
	profile_free(&summary);
}

static struct bar_row path_row(const struct recording *rec,
			       const struct series *series, bool by_time)
{
	double size = by_time ? ranking_time_of(rec, series) :
				(double)series->count;
	const char *value = events_text(series, series->count);

	if (by_time)
		value = phrase("%s%s", duration_text(rec->clock, size),
			       lacks_durations(rec, series) ? ", estimated" :
							      "");
	return (struct bar_row){ path_with_place(&series->key),
				 { value },
				 { size, NAN } };
}

void plot_paths(struct canvas *canvas, const struct recording *rec)
{
	struct ranking ranking = rank_series(rec);
	bool by_time = ranking.outcome == RANKED;
	const char *title = "Events by path";
	struct bar_row *rows = NULL;
	size_t count = 0;

	recording_for_each_series(rec, series)
		if (is_ranked(series) &&
		    !(by_time && ranking_lacks_time_of(rec, series)))
			*APPEND(rows, count) = path_row(rec, series, by_time);
	if (by_time)
		title = phrase("Net %s by %spath", clock_quantity(rec->clock),
			       ranking.untimed_events ? "timed " : "");
	plot_longest_bars(canvas, title, rows, count, MOST_PATHS);
	free(rows);
}
