// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "analysis/figures.h"
#include "analysis/sweep.h"

static void add_to_mean(struct layout_figures *mean,
			const struct layout_figures *run)
{
	mean->runs++;
	mean->lower_bound |= run->lower_bound;
	mean->unresolved |= run->unresolved;
	mean->has_loss |= run->has_loss;
	mean->total_ns += (run->total_ns - mean->total_ns) / mean->runs;
	mean->cost_ns += (run->cost_ns - mean->cost_ns) / mean->runs;
	for (int path = 0; path < MAX_PATHS; path++)
		mean->paths[path] +=
			(run->paths[path] - mean->paths[path]) / mean->runs;
}

/* A path that only a newer maplescope knows is counted as unknown. */
static size_t path_index(const char *name)
{
	const struct op_path *path = op_path_named(swept_operation, name);

	if (!path->name)
		path = op_path_named(swept_operation, UNKNOWN_PATH);
	return path - swept_operation->paths;
}

static struct layout_figures figures_of(const struct recording *rec)
{
	struct layout_figures run = { .cost_ns = NAN, .total_ns = NAN };
	struct time_total total = {};

	if (rec->untraced.ns)
		run.cost_ns = (double)rec->untraced.ns /
			      (double)MAX(rec->untraced.ops, 1);
	recording_for_each_series(rec, series) {
		const struct series_key *key = &series->key;

		if (strcmp(key->op, swept_operation->name) != 0)
			continue;
		time_total_add(&total, rec, series);
		if (op_tree_named(swept_operation, key->tree)->is_address_space)
			run.paths[path_index(key->path)] +=
				(double)series->count;
	}
	if (time_total_lost_ratio(&total) <= MOST_MISSING)
		run.total_ns = time_total_ns(&total);
	run.unresolved = !isnan(run.total_ns) &&
			 time_total_is_unresolved(&total);
	run.has_loss = total.lost > 0;
	run.lower_bound = run.has_loss || total.left_out > 0;
	return run;
}

void sweep_add(struct sweep *sweep, const struct recording *rec)
{
	struct layout_figures run;
	size_t at = 0;

	if (rec->layout < 0)
		return;
	run = figures_of(rec);
	while (at < sweep->count && sweep->layouts[at].padding < rec->layout)
		at++;
	if (!sweep_find(sweep, rec->layout)) {
		APPEND(sweep->layouts, sweep->count);
		memmove(&sweep->layouts[at + 1], &sweep->layouts[at],
			(sweep->count - 1 - at) * sizeof(run));
		sweep->layouts[at] =
			(struct layout_figures){ .padding = rec->layout };
	}
	add_to_mean(&sweep->layouts[at], &run);
}

const struct layout_figures *sweep_find(const struct sweep *sweep,
					int64_t padding)
{
	for (size_t i = 0; i < sweep->count; i++)
		if (sweep->layouts[i].padding == padding)
			return &sweep->layouts[i];
	return NULL;
}

struct layout_figures sweep_mean(const struct sweep *sweep)
{
	struct layout_figures mean = { .padding = -1 };

	for (size_t i = 0; i < sweep->count; i++)
		add_to_mean(&mean, &sweep->layouts[i]);
	return mean;
}

double layout_cost(const struct layout_figures *layout)
{
	if (!layout)
		return NAN;
	return isnan(layout->cost_ns) ? layout->total_ns : layout->cost_ns;
}
