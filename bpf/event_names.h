/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_EVENT_NAMES_H
#define BPF_EVENT_NAMES_H

/*
 * The maple tracepoints name their caller with a string. Each string is read
 * once, and from then on recognised by its address.
 */

#include "bpf/base.h"

enum tracepoint {
	MA_WRITE,
	MA_OP,
};

/* The event by which a path is counted has the number of that path. These are the rest. */
enum event {
	EVENT_ENTRY = NR_STORE_PATHS,
	EVENT_ENTRY_PREALLOC,
	EVENT_BIG_NODE,
	EVENT_NODE_STORE_START,
	EVENT_SPAN_FOUND,
	EVENT_IGNORED,
	/* From a function that no known kernel has. */
	EVENT_UNRECOGNISED,
};

static __always_inline bool is_path_event(__u32 event)
{
	return event < NR_STORE_PATHS;
}

#define NAME_SIZE 24
#define NAME_SLOT_BITS 8
#define NAME_TRIES 4
#define MAX_EVENT 0xff

/* address << 8 | event. The top byte of a kernel address is all ones. */
__u64 known_names[2][(1 << NAME_SLOT_BITS) + NAME_TRIES] SEC(".data");

static __always_inline bool is_named(const __u64 *name, const char *text)
{
	const __u64 *words = (const __u64 *)text;

	return !((name[0] ^ words[0]) | (name[1] ^ words[1]) |
		 (name[2] ^ words[2]));
}

static __always_inline int event_by_name(enum tracepoint tracepoint,
					 __u64 address)
{
	__u64 name[NAME_SIZE / 8] = {};

	bpf_probe_read_kernel_str(name, sizeof(name), (void *)address);

#define EVENT_IF(which, text, event)                                 \
	{                                                            \
		static const char padded[NAME_SIZE]                  \
			__attribute__((aligned(8))) = text;          \
		if (tracepoint == (which) && is_named(name, padded)) \
			return event;                                \
	}
	EVENT_IF(MA_WRITE, "mas_store_prealloc", EVENT_ENTRY_PREALLOC)
	EVENT_IF(MA_WRITE, "mas_store", EVENT_ENTRY)
	EVENT_IF(MA_WRITE, "mtree_store_range", EVENT_ENTRY)
	EVENT_IF(MA_WRITE, "mas_wr_append", PATH_APPEND)
	EVENT_IF(MA_WRITE, "mas_wr_slot_store", PATH_SLOT_STORE)
	EVENT_IF(MA_WRITE, "mas_wr_node_store", PATH_NODE_STORE)
	EVENT_IF(MA_OP, "mas_wr_spanning_store", PATH_SPANNING)
	/* Until 6.12 */
	EVENT_IF(MA_WRITE, "mas_store_gfp", EVENT_ENTRY)
	/* Until 7.1, which replaced the big node with the copy node */
	EVENT_IF(MA_WRITE, "mas_wr_bnode", EVENT_BIG_NODE)
	EVENT_IF(MA_OP, "mas_split", PATH_SPLIT)
	EVENT_IF(MA_OP, "mas_rebalance", PATH_REBALANCE)
	/* From 7.1 on */
	EVENT_IF(MA_WRITE, "mas_wr_split", PATH_SPLIT)
	EVENT_IF(MA_OP, "mas_wr_rebalance", PATH_REBALANCE)
	EVENT_IF(MA_OP, "mas_wr_node_store", EVENT_NODE_STORE_START)
	/* Also fires for preallocations that are then abandoned. */
	EVENT_IF(MA_WRITE, "mas_is_span_wr", EVENT_SPAN_FOUND)
	EVENT_IF(MA_OP, "mtree_erase", EVENT_IGNORED)
#undef EVENT_IF
	return EVENT_UNRECOGNISED;
}

static __always_inline __u64 *first_slot(enum tracepoint tracepoint,
					 __u64 address)
{
	/* The names lie close together, and each is longer than a word. */
	return &known_names[tracepoint == MA_OP]
			   [address / 8 % (1 << NAME_SLOT_BITS)];
}

/* The event, or more than MAX_EVENT if the slot is another name's. */
static __always_inline __u64 event_in(const __u64 *slot, __u64 address)
{
	return *slot ^ (address << 8);
}

/* Global, so that it is verified once. */
__noinline int find_event(enum tracepoint tracepoint, __u64 address)
{
	__u64 *slot = first_slot(tracepoint, address);
	int event;

#pragma unroll
	for (int try = 1; try < NAME_TRIES; try++) {
		__u64 found = event_in(slot, address);

		if (found <= MAX_EVENT)
			return found;
		if (!*slot)
			break;
		slot++;
	}
	event = event_by_name(tracepoint, address);
	*slot = address << 8 | (__u8)event;
	return event;
}

static __always_inline __u32 event_of(enum tracepoint tracepoint, __u64 address)
{
	__u64 found = event_in(first_slot(tracepoint, address), address);

	return likely(found <= MAX_EVENT) ?
		       found :
		       find_event(tracepoint, address) & MAX_EVENT;
}

#endif
