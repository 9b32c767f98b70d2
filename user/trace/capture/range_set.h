/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CAPTURE_RANGE_SET_H
#define TRACE_CAPTURE_RANGE_SET_H

/* The ranges that a tree's stores leave in it. As in a maple tree, neighbours stay apart. */

#include "base/base.h"

/* It starts as zeros. */
struct range_set {
	void *by_index; /* for tsearch() */
	uint64_t count;
};

void range_set_add(struct range_set *set, uint64_t first, uint64_t last);
void range_set_clear(struct range_set *set, uint64_t first, uint64_t last);
struct range_set range_set_copy(const struct range_set *original);
void range_set_free(struct range_set *set);

#endif
