/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_MEMORY_H
#define ANALYSIS_MEMORY_H

/*
 * Compares the runs' footprints. The same stores always make the same nodes, so
 * these figures take no test, one run a side decides, and any difference is real.
 */

#include "analysis/comparison.h"

/* A rise of so many nodes is no cost to fail on: any split of a small tree makes one. */
#define FEW_NODES 3

void memory_add_run(struct item *item, enum side_name side,
		    const struct footprint *footprint);
/* Replaces the medians of each ITEM_MEMORY with means, and gives the verdicts. */
void memory_judge(struct comparison *cmp);

/* Whether any figure of @item surely moved. */
bool memory_moved(const struct item *item);
/* Whether it has a figure that is not the same in all the runs of a side. */
bool memory_varies(const struct item *item);
/* Whether its mean live bytes rose by more than @percent, and more than FEW_NODES. */
bool memory_rose_above(const struct item *item, double percent);

#endif
