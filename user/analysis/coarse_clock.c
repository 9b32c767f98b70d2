// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/coarse_clock.h"
#include "analysis/resolution.h"

bool step_is_too_coarse(const struct recording *rec,
			const struct series *series)
{
	return rec->clock_step_ns > 1 && series->calibrated &&
	       series->hist.timed &&
	       series_corrected(series, hist_percentile(&series->hist, 50)) <
		       FEW_STEPS * rec->clock_step_ns;
}

static uint64_t net_mean_ns(const struct series *series)
{
	return series_corrected(series, series->hist.sum / series->hist.timed);
}

static double margin_of_readings(const struct hist *hist, uint64_t step_ns)
{
	/* A rare longer reading may not have come up, so assume the worst of the rounding. */
	double deviation = fmax(hist_deviation(hist), (double)step_ns / 2);

	if (hist_is_on_one_step(hist, step_ns))
		return (double)step_ns;
	return 1.96 * deviation / sqrt((double)hist->timed);
}

/* A cost that has no margin may be a quartile, and so a whole number of steps. */
static double margin_of_cost(const struct series *series, uint64_t step_ns)
{
	return (double)(series->probe_margin_ns ?:
				MAX(step_ns, series->jitter_ns));
}

bool find_fine_mean(const struct recording *rec, const struct series *series,
		    struct fine_mean *mean)
{
	double margin;

	if (!step_is_too_coarse(rec, series) ||
	    series->hist.timed < LEAST_FOR_MEAN)
		return false;
	margin = hypot(margin_of_readings(&series->hist, rec->clock_step_ns),
		       margin_of_cost(series, rec->clock_step_ns));
	mean->ns = net_mean_ns(series);
	/* One more, as the mean and the cost are whole nanoseconds. */
	mean->margin_ns = llround(margin) + 1;
	mean->may_be_zero = mean->ns <= mean->margin_ns;
	return true;
}

bool whole_mean_is_unresolved(const struct recording *rec,
			      const struct series *series)
{
	struct fine_mean mean;

	if (find_fine_mean(rec, series, &mean) && !mean.may_be_zero)
		return false;
	return series->hist.timed && series->calibrated &&
	       is_unresolved(rec, series, (double)net_mean_ns(series));
}
