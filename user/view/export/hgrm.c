// SPDX-License-Identifier: GPL-2.0-only
/* HdrHistogram's percentile distribution. */

#include <inttypes.h>
#include <math.h>

#include "view/export/exports.h"
#include "view/words.h"

/* Rows for each halving of the distance to 100%. */
#define TICKS 5

static void print_rows(FILE *out, const struct hist *hist)
{
	uint64_t within = 0;
	double level = 0;

	for (unsigned int i = 0; within < hist->timed; i++) {
		within += hist->buckets[i];
		while (hist->buckets[i] && level < 100 &&
		       100 * (double)within / (double)hist->timed >= level) {
			fprintf(out, "%12.3f %2.12f %10" PRIu64 " %14.2f\n",
				(double)MIN(bucket_high(i), hist->max),
				level / 100, within, 1 / (1 - level / 100));
			level += 100 /
				 (TICKS *
				  exp2(floor(log2(100 / (100 - level))) + 1));
			if (within == hist->timed)
				break;
		}
	}
	fprintf(out, "%12.3f %2.12f %10" PRIu64 "\n", (double)hist->max, 1.0,
		hist->timed);
}

static double deviation(const struct hist *hist)
{
	double squares = 0;

	for (unsigned int i = bucket_of(hist->min); i <= bucket_of(hist->max);
	     i++) {
		double middle = ((double)MAX(bucket_low(i), hist->min) +
				 (double)MIN(bucket_high(i), hist->max)) /
				2;

		squares += (double)hist->buckets[i] *
			   pow(middle - hist_mean(hist), 2);
	}
	return sqrt(squares / (double)hist->timed);
}

void hgrm_export(FILE *out, const struct recording *rec)
{
	recording_for_each_series(rec, series) {
		bool partial = series->coverage == COVERAGE_PARTIAL;
		const struct hist *hist = &series->hist;

		if (!hist->timed)
			continue;
		fprintf(out, "# %s: raw %s, %s clock",
			series_name(&series->key), clock_unit(rec->clock),
			clock_names[rec->clock]);
		if (partial || hist->timed < series->count)
			fprintf(out, "; %" PRIu64 " of %s%" PRIu64 " timed",
				hist->timed, partial ? ">=" : "",
				series->count);
		fputc('\n', out);
		fprintf(out, "%12s %14s %10s %14s\n\n", "Value", "Percentile",
			"TotalCount", "1/(1-Percentile)");
		print_rows(out, hist);
		fprintf(out, "#[Mean    = %12.3f, StdDeviation   = %12.3f]\n",
			hist_mean(hist), deviation(hist));
		fprintf(out,
			"#[Max     = %12.3f, Total count    = %12" PRIu64 "]\n",
			(double)hist->max, hist->timed);
		fprintf(out, "#[Buckets = %12d, SubBuckets     = %12d]\n",
			BUCKET_TOP_BIT - BUCKET_SUB_BITS, 2 << BUCKET_SUB_BITS);
	}
}
