/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CAPTURE_EVENT_H
#define CAPTURE_EVENT_H

/* One line of a capture. docs/capture-format.md describes the text. */

#include <stdint.h>

#include "kmod/keys.h"

#define CAPTURE_VERSION 1
/* Trees are numbered from 1. A number is free again once its tree is destroyed. */
#define MAX_TREE_NUMBER 10000000

enum capture_event_kind {
	CAPTURE_NEW, /* an empty tree, of @tree_kind */
	CAPTURE_COPY, /* a new tree like @original, in its mode, as fork makes one */
	CAPTURE_MAPPED, /* a range that the tree held before the capture began */
	CAPTURE_SET, /* a store of an entry */
	CAPTURE_CLEAR, /* a store of NULL */
	CAPTURE_RCU_ON,
	CAPTURE_RCU_OFF,
	CAPTURE_BULK, /* mas_expected_entries() for @count, as older forks call it */
	CAPTURE_BULK_END, /* the mas_destroy() that follows those entries */
	CAPTURE_DESTROY,
	CAPTURE_LOST, /* @count events are missing here, of any trees */
	NR_CAPTURE_EVENT_KINDS,
};

enum capture_tree_kind {
	CAPTURE_TREE_VMA, /* an address space: it tracks gaps, and starts in RCU mode */
	CAPTURE_TREE_GAPS, /* any other with MT_FLAGS_ALLOC_RANGE */
	CAPTURE_TREE_PLAIN,
	NR_CAPTURE_TREE_KINDS,
};

/* Why a capture ends. */
enum capture_ending {
	CAPTURE_WHOLE,
	CAPTURE_FULL, /* it reached its size limit, and the workload went on */
};

struct capture_event {
	union {
		struct {
			uint64_t first,
				last; /* inclusive, as the tree has them */
		};
		uint64_t count;
		uint32_t original;
	};
	uint32_t tree;
	uint8_t kind; /* enum capture_event_kind */
	uint8_t tree_kind; /* enum capture_tree_kind */
	/* Of a set or a clear: the one that the kernel took, or PATH_UNKNOWN. */
	uint8_t path;
};

/* What a capture says of its origin. Any of these may be NULL. */
struct capture_origin {
	char *kernel; /* its release */
	char *source; /* what saw the stores: "tracepoint" */
	char *command; /* the workload, or the target: "pid 12" */
};

#endif
