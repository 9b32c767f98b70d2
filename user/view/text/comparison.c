// SPDX-License-Identifier: GPL-2.0-only
/* A comparison's figures, as text, Markdown and CSV. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "view/export/csv.h"
#include "view/text/comparison.h"
#include "view/text/layouts.h"

static bool has_row(const struct comparison *cmp, const struct track *track,
		    enum metric metric)
{
	const struct result *result = &track->results[metric];

	if (metric_is_time(metric) && !cmp->same_clock)
		return false;
	/* A total of nothing beside durations that were never taken says nothing. */
	if (metric == METRIC_TOTAL && !(result->medians[BASE] > 0) &&
	    !(result->medians[NEW] > 0))
		return false;
	return track_is_active(track) &&
	       (result->runs[BASE].count || result->runs[NEW].count);
}

static struct word value_of(const struct comparison *cmp,
			    const struct track *track, enum metric metric,
			    enum side_name side)
{
	const struct track_side *mine = &track->sides[side];
	double value = track->results[metric].medians[side];
	bool has_loss = mine->lost_ratio > 0;
	struct word duration;

	if (isnan(value))
		return word_format(mine->unobservable	  ? "unobservable" :
				   metric == METRIC_COUNT ? "not recorded" :
							    "-");
	if (metric == METRIC_SHARE)
		return word_format("%s%.1f%%", has_loss ? "~" : "", value);
	if (metric == METRIC_COUNT || metric == METRIC_RATE)
		return word_at_least(word_count(llround(value), 10),
				     mine->partial);
	duration = word_duration(cmp->sides[side].clock, value);
	if (metric == METRIC_TOTAL)
		return word_format(
			"%s%s%s",
			mine->partial || mine->total.left_out > 0 ? ">=" : "",
			duration.text, mine->total.assumed > 0 ? "*" : "");
	if (metric == METRIC_ESTIMATE)
		return word_format("%s%s", has_loss ? "~" : "", duration.text);
	return word_format("%s%s%s", has_loss ? "~" : "", duration.text,
			   mine->total.timed < mine->total.count ? "*" : "");
}

/* Whether any figure in the table has this mark. */
static bool uses_mark(const struct comparison *cmp, char mark)
{
	for_each_result(cmp, track, metric)
		for (int side = 0; side < NR_SIDES; side++)
			if (has_row(cmp, track, metric) &&
			    strchr(value_of(cmp, track, metric, side).text,
				   mark))
				return true;
	return false;
}

static void print_legend(FILE *out, enum markup markup,
			 const struct comparison *cmp)
{
	bool partial = uses_mark(cmp, '>');

	if (!cmp->same_clock && !partial)
		return;
	fputc('\n', out);
	markup_paragraph(
		out, markup, false, "%s%s%s%s",
		partial ?
			"A figure with >= is a lower bound, and shares are of the events seen. " :
			"",
		uses_mark(cmp, '~') ?
			"One with ~ lacks events that were lost. " :
			"",
		uses_mark(cmp, '*') ?
			"For one with * only some events were timed. " :
			"",
		cmp->same_clock ?
			"A store's net mean here leaves out the slowest 1%. An estimate is a mean from sampling." :
			"Durations are not shown.");
}

static struct word interval_of(const struct result *result)
{
	return isnan(result->low) ?
		       word_format("-") :
		       word_format("%s..%s", word_change(result->low).text,
				   word_change(result->high).text);
}

void comparison_table(FILE *out, enum markup markup,
		      const struct comparison *cmp)
{
	static const char *const labels[NR_METRICS] = {
		"  count",	"  share",    "  raw p50",
		"  raw p99",	"  net mean", "  estimate",
		"  total time", "  time",     "  ops/s"
	};
	struct table table = { out, markup, { -12, 12, 12, 7, 15, -7 }, 0 };

	table_row(&table, "medians", "base", "new", "change", "interval",
		  "verdict");
	for (size_t i = 0; i < cmp->nr_tracks; i++) {
		const struct track *track = cmp->tracks[i];

		if (track_is_active(track))
			table_section(&table, track_name(cmp, track).text);
		for (enum metric metric = 0; metric < NR_METRICS; metric++) {
			const struct result *result = &track->results[metric];

			if (has_row(cmp, track, metric))
				table_row(
					&table, labels[metric],
					value_of(cmp, track, metric, BASE).text,
					value_of(cmp, track, metric, NEW).text,
					word_change(result->change).text,
					interval_of(result).text,
					verdict_names[result->verdict]);
		}
	}
	table_end(&table);
	print_legend(out, markup, cmp);
}

static void print_all(FILE *out, enum markup markup,
		      const struct comparison *cmp)
{
	char *finding = comparison_finding(cmp);

	markup_paragraph(out, markup, false, "%s", finding);
	free(finding);
	fputc('\n', out);
	comparison_summary(out, markup, cmp);
	fputc('\n', out);
	comparison_table(out, markup, cmp);
	if (cmp->same_clock && cmp->sides[BASE].sweep.count > 1) {
		fputc('\n', out);
		layouts_print(out, markup, cmp->sides[BASE].clock,
			      &cmp->sides[BASE].sweep, &cmp->sides[NEW].sweep);
	}
}

void comparison_text(FILE *out, const struct comparison *cmp)
{
	print_all(out, MARKUP_MAIL, cmp);
}

void comparison_markdown(FILE *out, const struct comparison *cmp)
{
	print_all(out, MARKUP_MARKDOWN, cmp);
}

static void number(FILE *out, double value)
{
	fputc(',', out);
	if (!isnan(value))
		fprintf(out, "%.12g", value);
}

static const char *coverage_of(const struct track *track, enum side_name side)
{
	const struct track_side *mine = &track->sides[side];

	if (mine->unobservable || mine->partial)
		return mine->unobservable ? "unobservable" : "partial";
	return track->results[METRIC_COUNT].runs[side].count ? "complete" : "";
}

static double timed_percent(const struct track *track, enum side_name side)
{
	const struct time_total *total = &track->sides[side].total;

	return total->count > 0 ? 100 * total->timed / total->count : NAN;
}

void comparison_csv(FILE *out, const struct comparison *cmp)
{
	static const char *const totals[FIRST_SERIES_TRACK] = {
		"all,workload,all,all", "all,store,all,all", "all,iova,all,all"
	};

	fputs("engine,op,tree,path,metric,base,new,change_pct,p_value,verdict,p_holm,low_pct,high_pct,base_runs,new_runs,base_coverage,new_coverage,base_timed_pct,new_timed_pct\r\n",
	      out);
	for (size_t i = 0; i < cmp->nr_tracks; i++) {
		for (enum metric metric = 0; metric < NR_METRICS; metric++) {
			const struct result *result =
				&cmp->tracks[i]->results[metric];

			if (!has_row(cmp, cmp->tracks[i], metric))
				continue;
			if (i < FIRST_SERIES_TRACK)
				fputs(totals[i], out);
			else
				csv_key(out, &cmp->tracks[i]->key);
			csv_text(out, metric_names[metric]);
			number(out, result->medians[BASE]);
			number(out, result->medians[NEW]);
			number(out, result->change);
			number(out, result->p);
			csv_text(out, verdict_names[result->verdict]);
			number(out, result->p_holm);
			number(out, result->low);
			number(out, result->high);
			fprintf(out, ",%zu,%zu,%s,%s", result->runs[BASE].count,
				result->runs[NEW].count,
				coverage_of(cmp->tracks[i], BASE),
				coverage_of(cmp->tracks[i], NEW));
			number(out, timed_percent(cmp->tracks[i], BASE));
			number(out, timed_percent(cmp->tracks[i], NEW));
			fputs("\r\n", out);
		}
	}
}
