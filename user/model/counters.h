/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_COUNTERS_H
#define MODEL_COUNTERS_H

/* Counters that a recording keeps just as the BPF programs fill them. */

#include <linux/types.h>

/* What one stack or one process spent on one series. */
struct spent {
	__u64 count, timed, sum_ns, max_ns;
};

/* Requests of 1, 2, up to 4, ... pages. The last is open-ended. */
#define NR_SIZE_CLASSES 12

/* Of one IOVA domain. */
struct domain_stats {
	struct size_stats {
		__u64 requests, hits, misses_32bit, failures;
	} sizes[NR_SIZE_CLASSES];
	__u64 allocs, failures, frees;
	__u64 allocs_32bit, failures_32bit;
	__u64 alloc_ns, wait_ns;
	__u64 long_searches, long_search_ns;
};

#endif
