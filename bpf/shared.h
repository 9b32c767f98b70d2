/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_SHARED_H
#define BPF_SHARED_H

/* What the BPF programs and their loader both see. */

#include <linux/types.h>

#include "model/buckets.h"
#include "bpf/detail.h"
#include "bpf/arch/arch.h"
#include "bpf/domain_state.h"
#include "bpf/window_state.h"
#include "kmod/keys.h"
#include "kmod/uapi.h"

enum target_kind {
	TARGET_ALL,
	TARGET_COMMAND,
	TARGET_PID,
	TARGET_CGROUP,
	TARGET_COMM,
};

/* The kinds of tree that a store can be to. */
enum store_tree {
	VMA_TREE,
	OTHER_TREE,
	NR_STORE_TREES,
};

/* The loader gives each of an engine's IOVA allocators a slot; see iova.bpf.c. */
#define FOR_EACH_ALLOCATOR_SLOT(X) X(0) X(1) X(2) X(3)
#define NR_ALLOCATOR_SLOTS 4

/* Fixed at load time, so the verifier removes the code that is not needed. */
struct config {
	__u64 comm[COMM_SIZE / 8];
	__u32 target;
	__u32 pid_ns; /* the inode of the loader's PID namespace */
	__u32 timing;
	__u32 nr_cpus; /* possible ones */
	__u32 tally_parts; /* the elements of the map that each tally has */
	__u32 histograms; /* or else the tallies only count */
	__u32 stacks; /* --stacks */
	__u32 detail; /* --stacks or --slow: the DETAIL build is loaded */
	__u64 slow_ns; /* --slow, or 0 */
	__u32 sample_ns; /* --sampling, or 0 */
	/* Tracepoints count, and breakpoints time the stores of short windows. */
	__u32 windows;
	struct ms_layout offsets; /* in a carried engine's structures */
	/* For the domains of one engine: what marks them as its own, and how to read them. */
	__u32 iova_probe;
	struct domain_layout domain_layouts[NR_ALLOCATOR_SLOTS];
};

/*
 * A whole histogram for each CPU would take 8 KB. So a CPU has buckets of its own
 * only for short durations. Longer ones cannot come as often, and a group of CPUs
 * shares their buckets. A group's size bounds the contention for them.
 */
#define SHORT_NS 4096
#define NR_SHORT_BUCKETS 256 /* bucket_of(SHORT_NS) */
#define CPUS_PER_GROUP 24
#define PARTS_PER_GROUP 3
#define BUCKETS_PER_PART 259 /* fills the last cache line */

/*
 * One part of a tally. The parts of the CPUs come first. Those of the groups follow,
 * and use only their buckets. A tally only grows: nothing is read and then cleared.
 */
struct tally {
	/*
	 * Programs either add every event to @count, or add those with no duration to
	 * @untimed, and let the buckets count the rest.
	 */
	__u64 count, untimed;
	__u64 sum, min;
	__u64 past_max; /* the maximum + 1, so that zero means no duration yet */
	__u64 buckets[BUCKETS_PER_PART];
};

/* The size of a part in an object that only counts: a cache line. */
#define COUNTS_ONLY_SIZE 64

/* Each object numbers its own tallies, after this one. */
#define TALLY_CALIBRATION 0

/* Only while the raw tracepoint programs are checked, when no store is counted. */
#define TALLY_PRELUDE 1

#define STORE_TALLY(tree, path) (1 + (tree)*NR_STORE_PATHS + (path))
#define NR_STORE_TALLIES STORE_TALLY(NR_STORE_TREES, 0)

/* Before 6.12: stores that mas_wr_bnode() finished by rewriting a single node. */
#define BIG_NODE_TALLY(tree) (NR_STORE_TALLIES + (tree))
#define NR_BIG_NODE_TALLIES NR_STORE_TREES

/* Of an operation that is one function; see function.h. */
#define FUNCTION_TALLY(path) (1 + (path))

/* Set in a level whose missed return costs only a duration, and not a count. */
#define NOT_COUNTED_AT_RETURN 4

/* The kinds of frame. Calls of different kinds may have the same stack address. */
enum level {
	LEVEL_IOVA_CACHE = 0,
	LEVEL_IOVA_TREE = 1,
	LEVEL_STORE = 2,
	LEVEL_FUNCTION = 3,
	LEVEL_BREAKPOINT = NOT_COUNTED_AT_RETURN | 0,
	/* Tracepoints open frames that no event will close. */
	LEVEL_TRACEPOINT = NOT_COUNTED_AT_RETURN | 1,
	LEVEL_LOCK = NOT_COUNTED_AT_RETURN | 2,
	LEVEL_FLUSH_TIMER = NOT_COUNTED_AT_RETURN | 3,
};

#define LEVEL_MASK 7ULL

/* The ways of seeing a call begin and end; see calls.h. */
enum call_method {
	BY_FENTRY,
	BY_KPROBE,
	BY_HOOK,
	NR_CALL_METHODS,
};

/* A call in progress; see frames.h. */
struct frame {
	__u64 owner; /* stack address | level; 0 when free */
	__u64 start;
	__u64 inner_ns; /* what probes on inner calls have added */
	__u32 inner_calls;
	__u32 tag; /* whatever the entry program passes to the return's */
	__u64 args[3];
	__u64 wait_ns; /* for the domain's lock */
} __attribute__((aligned(64)));

/* Room for some thousands of tasks that were each preempted in a call. */
#define FRAME_HASH_BITS 12
#define FRAME_WAYS 2
/* How many of the frames after it a full set may borrow. */
#define BORROW_REACH 32
/* So far apart are the sets of one stack's levels, that none borrows from the next. */
#define SETS_PER_LEVEL (1 + BORROW_REACH / FRAME_WAYS)
#define NR_FRAME_SETS \
	((1 << FRAME_HASH_BITS) + (LEVEL_MASK + 1) * SETS_PER_LEVEL)
#define NR_FRAMES (NR_FRAME_SETS * FRAME_WAYS)

/* The most callers of a store that get a breakpoint, if there are registers for them. */
#define MAX_RETURN_SITES (MOST_BREAKPOINTS - 1)

#define MAX_CGROUP_STEPS 16
#define CGROUP_NAME_SIZE 256

/* The way down to the target cgroup, which is the last step; see cgroup.bpf.c. */
struct cgroup_path {
	/* Once the target has been made again: the newest, and its depth. */
	__u64 remade_id;
	__u32 remade_level;
	__u32 steps;
	__u64 ids[MAX_CGROUP_STEPS];
	char names[MAX_CGROUP_STEPS][CGROUP_NAME_SIZE];
};

/* PID_MAX_LIMIT */
#define MAX_PIDS (1 << 22)

/* The .bss of every BPF object is this one map, which the loader maps too. */
/* NOLINTNEXTLINE(*Padding): what is written has cache lines of its own. */
struct shared {
	/* All ones while counting, else 0: as a mask, it then makes any tally TALLY_CALIBRATION. */
	__u32 running;
	__u32 calibrating;
	__u32 rehearsing; /* every task is wanted; see session_rehearse() */
	/* The first process, as the loader numbers it, until it has been found; then 0. */
	__u32 sought_pid;
	__u32 raw_programs_are_atomic; /* they cannot be preempted */
	/* From a return kprobe's stack address to its entry's; see calls.h. */
	__u64 return_sp_offset, calibration_entry_sp;
	/* What probing a call adds to the call around it. */
	__u64 call_cost_ns[NR_CALL_METHODS];
	/* The same for a store to a carried engine, and for one to the kernel's tree. */
	__u64 store_cost_ns[NR_CALL_METHODS], module_cost_ns;
	/* What the probes on one taking of mmap_lock add to the call around it. */
	__u64 lock_cost_ns;
	__u64 queue_locks_lost; /* whether there was no room to list some */
	struct window_state windows;
	/* The instructions that have a breakpoint. */
	__u64 store_entry, return_sites[MAX_RETURN_SITES];
	__u64 breakpoint_visit_ns; /* see HIT_VISITS_ALL_BREAKPOINTS */
	struct cgroup_path cgroup;
	/* bucket_of(), which takes BPF a dozen instructions to compute. */
	__u8 short_bucket[SHORT_NS];

	/* Rare events, so sharing their cache line costs nothing. */
	__u64 missed_returns __attribute__((aligned(64)));
	__u64 unseen_allocs;
	__u64 unrecognised_events, stores_without_frame;
	__u64 culprits_lost[NR_CULPRIT_TABLES], domains_lost;
	__u64 nr_domains, held_ranges_lost;

	/* The sets that have ever been full, and so borrowed from those after them. */
	__u8 overflowed[NR_FRAME_SETS] __attribute__((aligned(64)));
	/* All that starts in the first 32 KB is within reach of an instruction's offset. */
	struct frame frames[NR_FRAMES];
	/* A bit per process id, as the kernel numbers them. */
	__u64 followed[MAX_PIDS / 64];
#ifdef NR_REMEMBERED_HITS
	__u32 last_hits[NR_REMEMBERED_HITS]; /* see repeated_hit.h */
#endif
};

/* One CPU's, in a cache line of its own. */
struct counter {
	__u64 value;
} __attribute__((aligned(64)));

enum breakpoint_counter {
	BREAKPOINT_HITS,
	BREAKPOINT_UNTIMED_CALLS,
	NR_BREAKPOINT_COUNTERS,
};

/* A carried engine's. STORE_TALLY(0, path) has the stores of no known case. */
enum engine_tally {
	TALLY_APPEND_START = STORE_TALLY(0, NR_STORE_PATHS),
	TALLY_APPEND_MIDDLE,
	TALLY_APPEND_END,
	TALLY_ONE_PIVOT,
	TALLY_TWO_PIVOTS,
	TALLY_HEIGHT_1,
	TALLY_TALLEST = TALLY_HEIGHT_1 + 7,
	NR_ENGINE_TALLIES,
};

#define IOVA_TALLY(slot, tally) (1 + (slot)*NR_IOVA_TALLIES + (tally))

enum iova_tally {
	TALLY_ALLOC_OK,
	TALLY_ALLOC_FAILED,
	TALLY_FAST_HIT,
	TALLY_FAST_MISS,
	TALLY_FAST_OVERSIZE,
	TALLY_FAST_FAILED,
	TALLY_FAST_UNKNOWN,
	TALLY_FREE_OK,
	TALLY_FREE_DEFERRED,
	NR_IOVA_TALLIES,
};

#endif
