/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_ROWS_H
#define ANALYSIS_ROWS_H

/* Which of a comparison's figures are rows of its full tables. */

#include "analysis/cpu_time.h"

/* A metric of an item, or else a part of the CPU time. */
struct row {
	const struct item *item;
	enum metric metric;
	const struct cpu_part *part;
	const struct result *result;
};

struct rows {
	struct row *all;
	size_t count;
};

#define for_each_row(rows, each) for_each_in(each, (rows)->all, (rows)->count)

/* Whether the CSV has it. */
bool comparison_has_row(const struct comparison *cmp, const struct item *item,
			enum metric metric);
/* Whether the text has it too. */
bool row_is_listed(const struct comparison *cmp, const struct item *item,
		   enum metric metric);
/* The items' rows, and then the CPU time's. The caller frees ->all. */
struct rows rows_listed(const struct comparison *cmp);

#endif
