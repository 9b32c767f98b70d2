// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/estimate.h"

/* Byar's approximation to the bounds of a Poisson count. */
static double poisson_bound(double count, double z)
{
	return count > 0 ?
		       count * pow(1 - 1 / (9 * count) + z / (3 * sqrt(count)),
				   3) :
		       0;
}

bool series_estimate(const struct series *series, struct estimate *estimate)
{
	double samples = (double)series->samples, each;

	if (!series->sample_ns || !series->count)
		return false;
	each = (double)series->sample_ns / (double)series->count;
	*estimate =
		(struct estimate){ samples * each,
				   poisson_bound(samples, -1.96) * each,
				   poisson_bound(samples + 1, 1.96) * each };
	return true;
}
