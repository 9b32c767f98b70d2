// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/resolution.h"

uint64_t resolution_ns(const struct recording *rec, const struct series *series)
{
	return MAX(series->jitter_ns, rec->clock_step_ns);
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
