/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CAPTURE_RANGE_H
#define CAPTURE_RANGE_H

/* A range that a tree holds. The sum of their digests stands for the tree's contents. */

#include <stdint.h>

struct range {
	uint64_t first, last, entry;
};

static inline uint32_t range_digest(const struct range *range)
{
	const uint64_t words[] = { range->first, range->last, range->entry };
	uint64_t hash = 0;

	for (int i = 0; i < 3; i++) {
		hash = (hash ^ words[i]) * 0x9e3779b97f4a7c15;
		hash ^= hash >> 32;
	}
	return (uint32_t)hash;
}

#endif
