// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "analysis/cpu_cause.h"
#include "analysis/rows.h"

bool comparison_has_row(const struct comparison *cmp, const struct item *item,
			enum metric metric)
{
	const struct result *result = &item->results[metric];

	if (!metric_is_compared(cmp, metric))
		return false;
	/* A total of nothing beside durations that were never taken says nothing. */
	if (metric == METRIC_TOTAL && !(result->medians[BASE] > 0) &&
	    !(result->medians[NEW] > 0))
		return false;
	return item_is_active(item) &&
	       (result->runs[BASE].count || result->runs[NEW].count);
}

/* The CSV has these rows too, but a reader would learn nothing from them, or be misled. */
bool row_is_listed(const struct comparison *cmp, const struct item *item,
		   enum metric metric)
{
	bool is_per_run = cmp->work.unit == PER_RUN;

	if (!comparison_has_row(cmp, item, metric))
		return false;
	if (metrics[metric].is_of_whole_run && !is_per_run)
		return false;
	/* A note has it, to the store. */
	if (metric == METRIC_ON_PATH)
		return false;
	/* A path's share is its count for equal work. */
	if (metric == METRIC_COUNT && item->kind == ITEM_SERIES)
		return is_per_run;
	/* The instruction clock's wall time is its CPU time. */
	return metric != METRIC_ELAPSED ||
	       cmp->sides[BASE].clock != CLOCK_KIND_INSTRUCTIONS ||
	       isnan(item->results[METRIC_CPU].change);
}

struct rows rows_listed(const struct comparison *cmp)
{
	struct rows rows = {};

	for_each_result(cmp, item, metric)
		if (row_is_listed(cmp, item, metric))
			*APPEND(rows.all, rows.count) = (struct row){
				item, metric, .result = &item->results[metric]
			};
	for_each_cpu_part(cmp->cpu, part)
		if (!cpu_part_is_minor(cmp->cpu, part))
			*APPEND(rows.all, rows.count) =
				(struct row){ .part = part,
					      .result = &part->result };
	return rows;
}
