/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CAPTURE_CONTENTS_H
#define CAPTURE_CONTENTS_H

/* What a tree must hold, worked out with no maple tree. A zeroed one is empty. */

#include "capture/range.h"

struct contents {
	void *root; /* of tsearch() */
	uint64_t nr_ranges;
	uint32_t digest; /* the sum of range_digest() */
};

/* An entry of 0 clears the range. */
void contents_store(struct contents *contents, struct range range);
/* One of the ranges that overlap @range, or NULL. */
const struct range *contents_overlap(const struct contents *contents,
				     struct range range);
void contents_copy(struct contents *copy, const struct contents *original);
/* Leaves it empty. */
void contents_free(struct contents *contents);

#endif
