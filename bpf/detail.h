/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_DETAIL_H
#define BPF_DETAIL_H

/* What --stacks and --slow collect, as the programs and the loader see it. */

#include <linux/types.h>

#include "model/counters.h"

#define COMM_SIZE 16
#define STACK_DEPTH 40
#define MAX_SLOW 64
#define MAX_DOMAINS 256

struct stack_key {
	__u64 tally;
	__u64 frames[STACK_DEPTH]; /* innermost first, ending early with 0 */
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

/* A store's are its range and its tree's flags; an IOVA call's, these. */
enum {
	ARG_FIRST,
	ARG_LAST,
	ARG_FLAGS
};
enum {
	ARG_DOMAIN,
	ARG_PAGES,
	ARG_LIMIT
};

struct occurrence {
	__u32 tally, timed;
	__u64 ns, wait_ns, args[3];
};

struct slow_slot {
	struct occurrence what;
	__u64 end_ns;
	__u32 pid;
	char comm[COMM_SIZE];
	__u64 frames[STACK_DEPTH];
};

/* One CPU's slowest. Together they hold the machine's. */
struct slow_table {
	__u64 seen, busy;
	__u64 least_ns; /* of the slots, as last seen */
	struct slow_slot slots[MAX_SLOW];
};

/* A search this long has passed thousands of ranges. */
#define LONG_SEARCH_NS 65536

struct domain_key {
	__u64 address, allocator;
};

#define DEVICE_NAME_SIZE 32

struct device_name {
	char device[DEVICE_NAME_SIZE], driver[DEVICE_NAME_SIZE];
};

#endif
