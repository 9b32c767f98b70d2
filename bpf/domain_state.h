/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_DOMAIN_STATE_H
#define BPF_DOMAIN_STATE_H

/* What is kept of each IOVA domain, as the programs and the loader see it. */

#include <linux/types.h>

#include "model/counters.h"

#define MAX_DOMAINS 1024
#define MAX_HELD_RANGES (1 << 17)
#define MAX_QUEUE_LOCKS (1 << 14)
/* On a larger machine, several CPUs share a mark. */
#define NR_CPU_MARKS 1024

/* A search this long has passed thousands of ranges. */
#define LONG_SEARCH_NS 65536

enum range_tree {
	RANGE_TREE_UNKNOWN,
	RANGE_TREE_RED_BLACK,
	RANGE_TREE_MAPLE,
};

/*
 * Where an allocator keeps its ranges: offsets from the start of its domain, where
 * the lock is, so 0 means that it has no such member. The loader takes them from BTF.
 * CO-RE cannot, because each engine has structures of its own.
 */
struct tree_layout {
	__u32 kind;
	__u32 root, start_pfn;
	__u32 nr_ranges, nr_pages;
	/* The maple allocator's ranges that are outside its tree. */
	__u32 array, unstored;
	/* Within an entry. */
	__u32 node, pfn_lo, pfn_hi;
};

/* A member of which each size class has its own. */
struct class_member {
	__u32 offset, stride;
};

/* The same for its cache. */
struct cache_layout {
	__u32 magazine_size; /* 0 if the layout is unknown */
	__u32 start, start_is_pointer;
	/* Within the cache: how many full magazines, and a per-CPU pointer. */
	struct class_member depot_size, cpus;
	/* Within a CPU's part. */
	struct class_member magazines[2];
	/* Within a magazine. */
	__u32 count;
};

struct domain_layout {
	__u32 granule; /* an offset, as in the tree's layout */
	struct tree_layout tree;
	struct cache_layout cache;
};

/*
 * A pass over a domain's ranges, lowest first. It is in the map because the
 * programs' stacks are full, and so that the verifier follows none of its values.
 */
struct range_walk {
	__u64 wanted_pages, align, limit_pfn;
	__u64 ranges, pages;
	__u64 last_lo, next_free;
	struct free_space space;
	__u64 node, came_from; /* in a red-black tree */
	__u64 index, node_max, slot, unstored_lo,
		unstored_hi; /* in a maple tree */
	__u32 finished, broken;
};

#define DEVICE_NAME_SIZE 32

struct device_name {
	char device[DEVICE_NAME_SIZE], driver[DEVICE_NAME_SIZE];
};

/* One domain, from its first call until it is freed. Domain number n is element n - 1. */
struct domain {
	__u64 address; /* 0 in an element that is not in use */
	__u32 probe, slot; /* which engine's, and which of its allocators' */
	struct domain_layout layout;
	__u32 freed;
	__u64 last_32bit_pfn; /* in pages of its granule */
	struct device_name name;

	struct domain_stats stats;
	struct free_stats free_stats;
	struct cache_stats cache[NR_CACHED_CLASSES];
	__u64 cache_flushes;
	/* A bit for each CPU that has used its cache, or had ranges there. */
	__u64 caching_cpus[NR_CPU_MARKS / 64];
	/* The ranges that callers were given, by the cache or by the tree. */
	__u64 handed_out;
	/* With --stacks: how many of those they have, and the most that they have had. */
	__u64 held, most_held;
	/* The calls seen, also while nothing is counted. */
	__u64 calls;
	/* When a call was last seen to change its tree, and when the last failing search began. */
	__u64 changed_ns, failure_began_ns;

	struct failed_request failed[MAX_FAILED_REQUESTS];
	__u64 failed_requests; /* all, whether or not they are in @failed */
	__u64 failed_first_tries; /* of those */

	/* When it was freed, or else when the recording stopped. */
	__u64 ranges;
	__u32 ranges_reading, cache_reading;

	/* Whoever sets @busy may use the rest. */
	__u64 busy;
	struct range_walk walk;
	__u64 cached[NR_CACHED_CLASSES];
};

/* A range that a caller was given during the recording, and still has. */
struct held_key {
	__u64 domain; /* its number */
	__u64 pfn;
};

struct held_range {
	__u64 stack; /* its hash; see culprits.h */
	__u64 pages;
	__u64 nth; /* of the domain's handed_out, from 0 */
};

#endif
