/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_DETAIL_H
#define BPF_DETAIL_H

/* What --stacks and --slow collect, as the programs and the loader see it. */

#include <linux/types.h>

#include "model/counters.h"

#define COMM_SIZE 16
#define STACK_DEPTH 40
#define MAX_SLOW 64

struct stack_key {
	__u64 tally;
	__u64 addresses[STACK_DEPTH]; /* innermost first, ending early with 0 */
};

struct process_key {
	__u32 tally, pid;
	char comm[COMM_SIZE];
} __attribute__((aligned(8)));

/* See culprits.h. */
enum culprit_table {
	STACK_TABLE,
	PROCESS_TABLE,
	NR_CULPRIT_TABLES,
};

#define CULPRIT_SETS 256
#define CULPRIT_WAYS 16
#define CULPRIT_SLOTS (CULPRIT_SETS * CULPRIT_WAYS)

struct culprit_set {
	__u64 hashes[CULPRIT_WAYS], inherited[CULPRIT_WAYS];
	struct spent spent[CULPRIT_WAYS];
};

/* The arguments that are kept of a store: its range, and its tree's flags. */
enum {
	ARG_FIRST,
	ARG_LAST,
	ARG_FLAGS
};

/* A maple tree keeps its height in its flags. */
#define MT_HEIGHT(flags) ((flags) >> 2 & 0x1f)

/* The arguments of an IOVA call. Once it has returned, its domain is a number. */
enum {
	ARG_DOMAIN,
	ARG_PAGES,
	ARG_LIMIT,
	ARG_FREED_PFN = ARG_PAGES
};

/* Those of a gap search: its request, and what it searched. */
enum {
	ARG_LENGTH,
	ARG_ALIGN_MASK,
	ARG_LOW_LIMIT,
	ARG_HIGH_LIMIT,
	ARG_SEARCHED_VMAS,
	MAX_SLOW_ARGS
};

/* Of the other operations on an address space. */
enum {
	ARG_VMAS
};

/*
 * One store or call. @ns holds only if it is @timed. Under --stacks the programs' own
 * stacks have no room for a larger one.
 */
struct counted_event {
	__u32 tally;
	__u16 timed;
	__u16 always_kept; /* by --slow, however quick it was */
	__u64 ns, wait_ns, args[3];
};

struct slow_slot {
	struct counted_event counted;
	__u64 args[MAX_SLOW_ARGS]; /* see KEEP_SLOW_ARGS() */
	__u64 end_ns;
	__u32 pid;
	char comm[COMM_SIZE];
	__u64 addresses[STACK_DEPTH];
};

/* One CPU's slowest. Together they hold the machine's. */
struct slow_table {
	__u64 seen, busy;
	__u64 least_ns; /* of the slots, as last seen */
	struct slow_slot slots[MAX_SLOW];
};

#endif
