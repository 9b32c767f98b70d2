/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_CAPTURE_RECORD_H
#define BPF_CAPTURE_RECORD_H

/* What the capture's programs put in their ring, and the loader turns into lines. */

#include <linux/types.h>

#include "kmod/keys.h"
#include "kmod/uapi.h"

enum record_type {
	/* A tree begins. Any earlier one at its address has gone. */
	RECORD_NEW_VMAS,
	RECORD_NEW_OTHER,
	RECORD_COPY, /* of the tree at @original */
	/* An address space that is met in mid-life, with @count ranges to follow. */
	RECORD_SNAPSHOT,

	RECORD_MAPPED,
	RECORD_BULK, /* fork is about to store up to @count VMAs */
	RECORD_DESTROY,
	RECORD_STORE,
	RECORD_VMA_COUNT, /* the kernel's own @count, after the stores so far */

	/* Tracepoints show a store in up to three parts, any of which may be absent. */
	RECORD_ENTERED, /* with the path that it takes if nothing follows */
	RECORD_ANNOUNCED, /* a big node or a spanning store is ahead */
	RECORD_PATH,
};

#define RECORD_HAS_ENTRY 0x01 /* so it is known whether it stores NULL */
#define RECORD_IS_SET 0x02 /* it does not */
#define RECORD_IN_RCU 0x04
#define RECORD_TRACKS_GAPS 0x08
#define RECORD_BY_FORK 0x10
#define RECORD_BY_JOB 0x20 /* a workload of the module reports it itself */

struct record {
	__u64 tree; /* its address, which goes no further than the loader */
	union {
		__u64 first, original, count;
	};
	__u64 last;
	__u32 lost; /* how many records have found no room, since the load */
	__u8 type, path, flags, padding;
};

/* The RECORD_NEW_OTHER of a job. */
struct job_record {
	struct record record;
	char engine[MS_NAME_SIZE];
};

/* NOLINTNEXTLINE(*Padding): what is written has a cache line of its own. */
struct capture_state {
	__u32 is_on;
	__u32 ring_size;
	/* Each tracepoint has spare programs; see is_new_event(). */
	__u32 has_spares;
	/* The source sees every store, and so those of trees other than address spaces. */
	__u32 sees_all;

	__u32 lost __attribute__((aligned(64)));
	/* Events, of any task, for which a spare program stood in. */
	__u64 rescued;
};

#endif
