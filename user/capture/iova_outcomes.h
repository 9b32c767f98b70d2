/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CAPTURE_IOVA_OUTCOMES_H
#define CAPTURE_IOVA_OUTCOMES_H

/* What came of playing a capture's IOVA calls on one allocator. */

#include "capture/iova_steps.h"

#define MOST_FAILURES_NAMED 10

struct iova_summary {
	uint64_t allocs, alloc_ns, frees, free_ns;
	uint64_t slowest_ns; /* of any call */
	uint32_t slowest_line;
	uint64_t failures;
	uint32_t failed_lines[MOST_FAILURES_NAMED]; /* the first */
	/* Allocations that went the other way than the capture says. */
	uint64_t new_failures, new_successes;
};

/* @outcomes has one for each step. */
struct iova_summary iova_summarise(const struct iova_steps *steps,
				   const struct ms_iova_outcome outcomes[]);

/* A phrase: "line 9", or "lines 9, 12 and 40 more". There must be a failure. */
const char *iova_failed_lines(const struct iova_summary *summary);

#endif
