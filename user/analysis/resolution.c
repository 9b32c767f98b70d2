// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/resolution.h"

uint64_t resolution_ns(const struct recording *rec, const struct series *series)
{
	uint64_t step = rec->clock_step_ns;

	/*
	 * Any span, however short, may cross a step and so read as one whole step.
	 * Rounding and the buckets' width then add a little.
	 */
	return MAX(series->jitter_ns, step > 1 ? step + step / 32 + 2 : step);
}

bool is_unresolved(const struct recording *rec, const struct series *series,
		   double net_ns)
{
	return net_ns < (double)resolution_ns(rec, series);
}

bool median_is_unresolved(const struct recording *rec,
			  const struct series *series, const struct hist *hist)
{
	return hist->timed && series->calibrated &&
	       is_unresolved(rec, series,
			     (double)series_corrected(
				     series, hist_percentile(hist, 50)));
}
