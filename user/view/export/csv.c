// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <string.h>

#include "analysis/figures.h"
#include "view/export/exports.h"

void csv_text(FILE *out, const char *text)
{
	bool quoted = text && strpbrk(text, "\",;");

	fputs(quoted ? ",\"" : ",", out);
	if (text && *text && strchr("=+-@", *text))
		fputc('\'', out);
	for (; text && *text; text++) {
		if (*text == '"')
			fputc('"', out);
		fputc(*text, out);
	}
	if (quoted)
		fputc('"', out);
}

void csv_key(FILE *out, const struct series_key *key)
{
	fprintf(out, "%s,%s,%s,%s", key->engine, key->op, key->tree, key->path);
}

static void number(FILE *out, bool measured, uint64_t value)
{
	fputc(',', out);
	if (measured)
		fprintf(out, "%" PRIu64, value);
}

static void row(FILE *out, const struct recording *rec,
		const struct series *series)
{
	static const double percents[] = { 50, 90, 99, 100, 0 };
	const struct hist *hist = &series->hist;
	bool seen = series->coverage != COVERAGE_NONE;
	struct estimate estimate = {};
	bool estimated = series_estimate(series, &estimate);

	csv_key(out, &series->key);
	number(out, seen, series->count);
	number(out, seen, hist->timed);
	csv_text(out, seen ? series->source : NULL);
	number(out, seen && series->calibrated, series->probe_ns);
	fputc(',', out);
	if (hist->timed)
		fprintf(out, "%.1f", hist_mean(hist));
	for (size_t i = 0; i < ARRAY_SIZE(percents); i++)
		number(out, hist->timed, hist_percentile(hist, percents[i]));
	number(out, hist->timed, hist->sum);
	csv_text(out, series->function);
	csv_text(out, clock_names[rec->clock]);
	csv_text(out, coverage_names[series->coverage]);
	csv_text(out, series->machine_wide ? "machine" : "target");
	csv_text(out, series->limit);
	number(out, estimated && series->samples, (uint64_t)estimate.mean_ns);
	number(out, estimated, (uint64_t)estimate.low_ns);
	number(out, estimated, (uint64_t)estimate.high_ns);
	number(out, seen && recording_has_jitter(rec, series),
	       series->jitter_ns);
	number(out, rec->clock_step_ns, rec->clock_step_ns);
	csv_text(out, rec->clocksource);
	fputs("\r\n", out);
}

void csv_export(FILE *out, const struct recording *rec)
{
	fputs("engine,op,tree,path,count,timed,source,probe_ns,mean_ns,p50_ns,p90_ns,p99_ns,max_ns,"
	      "min_ns,sum_ns,function,clock,coverage,scope,limit,"
	      "estimate_ns,estimate_low_ns,estimate_high_ns,"
	      "jitter_ns,clock_step_ns,clocksource\r\n",
	      out);
	recording_for_each_series(rec, series)
		row(out, rec, series);
}
