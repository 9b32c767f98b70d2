// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/figures.h"
#include "analysis/resolution.h"
#include "ops/ops.h"

bool slowest_are_left_out(const struct series *series)
{
	/* A replay has taken its interrupts out already. */
	return operation_named(series->key.op)->slowest_are_noise &&
	       !series_source_is(series, SOURCE_REPLAY);
}

double typical_ns(const struct series *series, double *margin)
{
	uint64_t dropped =
		slowest_are_left_out(series) ? series->hist.timed / 100 : 0;
	double raw_ns = hist_trimmed_mean(&series->hist, dropped, margin);

	*margin += (double)series->probe_margin_ns;
	return fmax(raw_ns - (double)series->probe_ns, 0);
}

/* What the events that typical_ns() leaves out would add to it. */
static double slowest_add_ns(const struct series *series)
{
	double margin;

	return fmax(hist_mean(&series->hist) - (double)series->probe_ns -
			    typical_ns(series, &margin),
		    0);
}

bool mean_stands_for_all(const struct recording *rec,
			 const struct series *series)
{
	return series->hist.timed &&
	       (!is_partly_timed(series->hist.timed, series->count) ||
		coverage_is_random_sample(rec, series));
}

void time_total_add(struct time_total *total, const struct recording *rec,
		    const struct series *series)
{
	double count = (double)series->count, margin;

	total->count += count;
	total->timed += (double)series->hist.timed;
	if (coverage_is_random_sample(rec, series))
		total->sampled += count;
	/* Every series that a loss touched answers with the whole of it. */
	total->lost = fmax(total->lost, coverage_lost_events(rec, series));
	if (!mean_stands_for_all(rec, series)) {
		total->left_out += count;
		return;
	}
	total->ns += count * typical_ns(series, &margin);
	total->slowest_ns += count * slowest_add_ns(series);
	total->margin_ns += count * margin;
	total->resolution_ns += count * (double)resolution_ns(rec, series);
	total->assumed += count - (double)series->hist.timed;
}

double time_total_ns(const struct time_total *total)
{
	return total->count > 0 &&
			       total->left_out <= MOST_MISSING * total->count ?
		       total->ns :
		       NAN;
}

bool time_total_is_unresolved(const struct time_total *total)
{
	return total->ns < total->resolution_ns;
}

double time_total_lost_ratio(const struct time_total *total)
{
	return total->lost / fmax(total->count, 1);
}

double time_total_typical_share(const struct time_total *total)
{
	return fmax(total->timed, total->sampled) / fmax(total->count, 1);
}

bool is_partly_timed(uint64_t timed, uint64_t count)
{
	return timed && (double)timed < MOSTLY_TIMED * (double)count;
}

bool can_rank_by_duration(const struct recording *rec,
			  const struct series *series, uint64_t timed,
			  uint64_t count)
{
	return timed && ((double)timed >= FEW_TIMED * (double)count ||
			 coverage_is_random_sample(rec, series));
}

bool is_nearly_all_timed(double timed, double count)
{
	return timed >= (1 - MOST_MISSING) * count;
}

bool includes_nested_calls(const struct series_key *key)
{
	const struct operation *op = operation_named(key->op);

	return op_has_nested(op) &&
	       !op_path_named(op, key->path)->has_no_nested_call;
}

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
