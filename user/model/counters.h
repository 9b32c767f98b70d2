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
/* The per-CPU cache holds the first of them, up to 32 pages. */
#define NR_CACHED_CLASSES 6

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

/* Where a domain's frees spent their time. The waits are for its lock, but for the last. */
struct free_stats {
	__u64 free_ns, free_wait_ns; /* in free_iova() */
	/* Outside alloc_iova() and free_iova(), as when the cache gives a magazine back. */
	__u64 other_wait_ns;
	/* The runs of the flush queue's timer, and the frees that it makes. */
	__u64 timer_runs, timer_ns, timer_wait_ns, longest_timer_ns;
	__u64 queue_wait_ns; /* for a flush queue's own lock */
};

/* What went through a domain's cache, in one size class. */
struct cache_stats {
	__u64 frees; /* calls to free_iova_fast() */
	/* The most by which the requests that were served ever led those frees. */
	__u64 peak;
	__u64 at_start, at_end; /* the ranges that it held */
};

/* What came of reading a domain's structures, which is done without its lock. */
enum reading {
	READING_NONE,
	READING_ROUGH, /* the domain changed meanwhile */
	READING_EXACT,
};

#define MAX_FAILED_REQUESTS 8

enum request_kind {
	REQUEST_ALIGNED, /* by alloc_iova() */
	REQUEST_UNALIGNED,
	REQUEST_FAST, /* by alloc_iova_fast(), which aligns them all */
	/* The same without a flush: the DMA layer then asks again, with a higher limit. */
	REQUEST_FIRST_TRY,
	NR_REQUEST_KINDS,
};

/* A request that failed, and the space below its limit just afterwards. */
struct failed_request {
	__u64 pages, limit_pfn, kind;
	__u64 count; /* of such requests; the space is the first one's */
	__u64 reading; /* of the space */
	struct free_space {
		__u64 pages, largest_gap;
		__u64 fits; /* the gaps that had a place for it, aligned if it had to be */
	} space;
};

#endif
