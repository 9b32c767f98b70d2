// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "stats/figures.h"

double typical_ns(const struct series *series)
{
	const struct hist *hist = &series->hist;
	double sum = (double)hist->sum, count = (double)hist->timed;
	unsigned int kept = series->key.op == OP_STORE ?
				    bucket_of(hist_percentile(hist, 99)) :
				    NR_BUCKETS;

	/* Taking the tail away keeps the rest exact, finer than any bucket. */
	for (unsigned int i = kept + 1; i <= bucket_of(hist->max); i++) {
		double middle = ((double)bucket_low(i) +
				 (double)MIN(bucket_high(i), hist->max)) /
				2;

		if (hist->buckets[i])
			sum -= (double)hist->buckets[i] * middle +
			       (i == bucket_of(hist->max) ?
					(double)hist->max - middle :
					0);
		count -= (double)hist->buckets[i];
	}
	return fmax(fmin(fmax(sum / count, (double)hist->min),
			 (double)hist->max) -
			    (double)series->probe_ns,
		    0);
}

void time_total_add(struct time_total *total, const struct series *series)
{
	total->count += (double)series->count;
	if (series->hist.timed)
		total->ns += (double)series->count * typical_ns(series);
	else
		total->untimed += (double)series->count;
}

double time_total_ns(const struct time_total *total)
{
	return total->count > 0 && total->untimed <= total->count / 100 ?
		       total->ns :
		       NAN;
}

static void add_to_mean(struct layout *mean, const struct layout *run)
{
	mean->runs++;
	mean->store_ns += (run->store_ns - mean->store_ns) / mean->runs;
	mean->cost_ns += (run->cost_ns - mean->cost_ns) / mean->runs;
	for (int path = 0; path < NR_STORE_PATHS; path++)
		mean->paths[path] +=
			(run->paths[path] - mean->paths[path]) / mean->runs;
}

void sweep_add(struct sweep *sweep, const struct recording *rec)
{
	struct layout run = {
		.cost_ns = rec->untraced.ns ?
				   (double)rec->untraced.ns /
					   (double)MAX(rec->untraced.ops, 1) :
				   NAN
	};
	struct time_total total = {};
	size_t at = 0;

	if (rec->layout < 0)
		return;
	recording_for_each_series(rec, series) {
		if (series->key.op == OP_STORE)
			time_total_add(&total, series);
		if (series->key.tree == TREE_VMA)
			run.paths[series->key.path] += (double)series->count;
	}
	run.store_ns = time_total_ns(&total);
	while (at < sweep->count && sweep->layouts[at].padding < rec->layout)
		at++;
	if (!sweep_find(sweep, rec->layout)) {
		APPEND(sweep->layouts, sweep->count);
		memmove(&sweep->layouts[at + 1], &sweep->layouts[at],
			(sweep->count - 1 - at) * sizeof(run));
		sweep->layouts[at] = (struct layout){ .padding = rec->layout };
	}
	add_to_mean(&sweep->layouts[at], &run);
}

const struct layout *sweep_find(const struct sweep *sweep, int64_t padding)
{
	for (size_t i = 0; i < sweep->count; i++)
		if (sweep->layouts[i].padding == padding)
			return &sweep->layouts[i];
	return NULL;
}

struct layout sweep_mean(const struct sweep *sweep)
{
	struct layout mean = { .padding = -1 };

	for (size_t i = 0; i < sweep->count; i++)
		add_to_mean(&mean, &sweep->layouts[i]);
	return mean;
}
