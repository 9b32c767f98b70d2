/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CAPTURE_REQUEST_H
#define TRACE_CAPTURE_REQUEST_H

/* What "record --capture" asks of the tracer, and what it is told in return. */

#include <stdio.h>

#include "base/base.h"

struct capture_summary {
	uint64_t stores, trees, bytes;
	uint64_t lost; /* events that found no room */
	uint64_t skipped; /* events, of any task, for which the kernel ran no probe */
	uint64_t unseen; /* stores with no event, which the count of VMAs gave away */
	uint64_t approximate_trees; /* those that start from their mappings */
	/* Stores that were left out, because of their tree: */
	uint64_t to_partly_seen_trees, to_earlier_trees, to_kernel_addresses;
	bool is_full;

	struct call_summary {
		uint64_t count, domains; /* allocations and frees, and where */
		uint64_t held_ranges, partial_domains, lost;
		bool is_full;
	} calls;
};

struct capture_request {
	FILE *out;
	uint64_t limit; /* in bytes */
	const char *command; /* for the heading */
	bool wants_stores,
		wants_calls; /* the tracer sets these, by the operations */
	struct capture_summary summary; /* complete once the tracer has stopped */
};

#endif
