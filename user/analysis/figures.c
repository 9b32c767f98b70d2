// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "analysis/figures.h"

double typical_ns(const struct series *series, double *margin)
{
	uint64_t dropped =
		series->key.op_id == OP_STORE ? series->hist.timed / 100 : 0;

	return fmax(hist_trimmed_mean(&series->hist, dropped, margin) -
			    (double)series->probe_ns,
		    0);
}

bool mean_stands_for_all(const struct recording *rec,
			 const struct series *series)
{
	return series->hist.timed &&
	       ((double)series->hist.timed >=
			MOSTLY_TIMED * (double)series->count ||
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
	total->margin_ns += count * margin;
	total->assumed += count - (double)series->hist.timed;
}

double time_total_ns(const struct time_total *total)
{
	return total->count > 0 &&
			       total->left_out <= MOST_MISSING * total->count ?
		       total->ns :
		       NAN;
}

double time_total_lost_ratio(const struct time_total *total)
{
	return total->lost / fmax(total->count, 1);
}

double time_total_typical_share(const struct time_total *total)
{
	return fmax(total->timed, total->sampled) / fmax(total->count, 1);
}

static void add_to_mean(struct layout *mean, const struct layout *run)
{
	mean->runs++;
	mean->lower_bound |= run->lower_bound;
	mean->has_loss |= run->has_loss;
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
		if (series->key.op_id == OP_STORE)
			time_total_add(&total, rec, series);
		if (series->key.tree_id == TREE_VMA)
			run.paths[series->key.path_id] += (double)series->count;
	}
	run.store_ns = time_total_lost_ratio(&total) > MOST_MISSING ?
			       NAN :
			       time_total_ns(&total);
	run.has_loss = total.lost > 0;
	run.lower_bound = run.has_loss || total.left_out > 0;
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
