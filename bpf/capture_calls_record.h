/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_CAPTURE_CALLS_RECORD_H
#define BPF_CAPTURE_CALLS_RECORD_H

/* What the programs that capture IOVA calls share with their loader. */

#include <linux/types.h>

enum call_type {
	CALL_INIT_DOMAIN,
	CALL_PUT_DOMAIN,
	CALL_RESERVE,
	CALL_ALLOC,
	CALL_ALLOC_FAST,
	CALL_FREE,
	CALL_FREE_FAST,
};

struct call_record {
	/* These two addresses go no further than the loader. */
	__u64 domain;
	__u64 stack; /* tells an alloc_iova() inside alloc_iova_fast() from any other */
	__u64 start_pfn;
	__u64 pfn; /* of an allocation: what it got, or 0 */
	__u64 pages; /* 0 for free_iova(), which is not told */
	__u64 limit;
	__u32 granule;
	__u16 cpu;
	__u8 type;
	__u8 flag; /* an allocation's last argument: size_aligned, or flush_rcache */
};

#define RANGES_AT_ONCE 1024

struct listed_range {
	__u64 first, last;
};

struct call_capture_state {
	__u64 is_on;
	__u64 lost; /* records that found no room */

	/* The program list_ranges gives the next ranges of @domain that start below @below. */
	__u64 domain, below;
	__u32 nr_listed;
	__u32 has_failed; /* this kernel has no rbtree there, or it would not hold still */
	struct listed_range listed[RANGES_AT_ONCE];
};

#endif
