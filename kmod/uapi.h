/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_UAPI_H
#define KMOD_UAPI_H

/* The interface of /dev/maplescope. Structures keep their size and meaning. */

#include <linux/ioctl.h>
#include <linux/types.h>

#define MS_DEVICE "maplescope"
#define MS_NAME_SIZE 32

/* Splits and rebalances go through mas_wr_bnode(). */
#define MS_ENGINE_BIG_NODE 0x1
/* A stand-in serves its slab sheaves. */
#define MS_ENGINE_SHEAF_SHIM 0x2
/*
 * Bits 2 to 15 say which IOVA allocators it has, by their enum ms_allocator.
 * The rbtree has no such bit: an engine has it, unless it says that it does not.
 */
#define MS_ENGINE_ALLOCATOR(number) \
	((number) == MS_RBTREE ? 0 : 0x2U << (number))
#define MS_ENGINE_HAS_ALLOCATOR(flags, number)                       \
	((number) == MS_RBTREE ? !((flags)&MS_ENGINE_LACKS_RBTREE) : \
				 !!((flags)&MS_ENGINE_ALLOCATOR(number)))
/* MS_ENGINE_ALLOCATOR(MS_MAPLE) */
#define MS_ENGINE_MAPLE_IOVA 0x4
/* Its tree workloads give the figures of memory. */
#define MS_ENGINE_MEASURES_MEMORY 0x10000
/* It is a running kernel that was built with one of our allocators instead. */
#define MS_ENGINE_LACKS_RBTREE 0x20000
/* Its allocators make domains of any granule and start, as iova-replay needs. */
#define MS_ENGINE_PLAYS_CAPTURES 0x100000

/* Where a probe finds what it reads, in bytes from the start of each structure. */
struct ms_layout {
	__u16 wr_mas, wr_r_min, wr_r_max, wr_offset_end;
	__u16 mas_tree, mas_index, mas_last, mas_offset, mas_store_type;
	__u16 tree_flags;
	/* The value of enum store_type for each enum path_kind. */
	__u8 store_types[12];
};

struct ms_engine_info {
	__u32 index; /* in; ENOENT past the last */
	__u32 flags;
	char name[MS_NAME_SIZE];
	char source[96];
	struct ms_layout layout;
};

/* Asks for the name of self-test number @index; ENOENT past the last. */
struct ms_test_info {
	__u32 index;
	char name[MS_NAME_SIZE];
};

enum ms_arg {
	MS_ARG_OPS,
	MS_ARG_SEED,
	MS_ARG_RCU,
	MS_ARG_STORE, /* enum ms_store */
	MS_ARG_ENTRIES,
	MS_ARG_ALLOCATOR, /* enum ms_allocator */
	MS_ARG_THREADS,
	MS_ARG_PAGES,
	MS_ARG_LIVE,
	MS_ARG_DOMAINS,
	MS_ARG_CACHE,
	MS_ARG_FAIL_PERCENT,
	MS_ARG_LOCK_TIME,
	MS_ARG_FREE_FROM, /* enum ms_free_from */
	/* For iova-replay; see struct ms_iova_step. */
	MS_ARG_STEPS,
	MS_ARG_OUTCOMES,
	MS_NR_ARGS = 24,
};

enum ms_store {
	MS_STORE_EXACT_FIT,
	MS_STORE_APPEND_START,
	MS_STORE_APPEND_MIDDLE,
	MS_STORE_APPEND_END,
	MS_STORE_ONE_PIVOT,
	MS_STORE_TWO_PIVOTS,
	MS_STORE_NODE,
	MS_STORE_SPLIT,
	MS_STORE_REBALANCE,
	MS_STORE_SPANNING,
	MS_STORE_ROOT,
	MS_STORE_NEW_ROOT,
	MS_NR_STORES,
};

/* A new allocator takes the next number, and a row in kmod/iova/rows.h. */
enum ms_allocator {
	MS_RBTREE,
	MS_MAPLE,
	MS_AUGMENTED,
	MS_NR_ALLOCATORS
};
enum ms_free_from {
	MS_FROM_OTHER_CPU,
	MS_FROM_INTERRUPT
};
enum ms_verdict {
	MS_PASSED,
	MS_FAILED,
	MS_SKIPPED
};

enum ms_iova_action {
	MS_IOVA_CREATE, /* @pages is the domain's granule in bytes, and @pfn its start */
	MS_IOVA_DESTROY,
	MS_IOVA_RESERVE, /* @pages from @pfn on */
	MS_IOVA_HOLD, /* the same, as a @range that may be freed */
	/* Puts the rbtree's cursor just above @pfn, a free page. Nothing if that is 0. */
	MS_IOVA_MOVE_CURSOR,
	MS_IOVA_CACHE, /* MS_IOVA_FREE_FAST, as part of the set-up */
	/* The calls, which are timed. @pfn is an allocation's limit. */
	MS_IOVA_FREE,
	MS_IOVA_FREE_FAST,
	MS_IOVA_ALLOC,
	MS_IOVA_ALLOC_FAST,
	MS_NR_IOVA_ACTIONS,
};

#define MS_IOVA_HAS_CPU(action) ((action) >= MS_IOVA_CACHE)
#define MS_IOVA_IS_CALL(action) ((action) >= MS_IOVA_FREE)
#define MS_IOVA_IS_ALLOC(action) ((action) >= MS_IOVA_ALLOC)

#define MS_IOVA_UNALIGNED 0x1
#define MS_IOVA_NO_FLUSH 0x2
/* The allocation failed in the capture, and has no @range. */
#define MS_IOVA_FAILED 0x4
/* The held range begins below the domain's start, where no allocation goes. */
#define MS_IOVA_BELOW_START 0x8

#define MS_NR_IOVA_CALLERS 8
#define MS_MAX_IOVA_DOMAINS 65535

/*
 * One step of the workload iova-replay. MS_ARG_STEPS is the address of MS_ARG_OPS of
 * these, and MS_ARG_OUTCOMES that of room for as many outcomes. Each @domain is below
 * MS_ARG_DOMAINS, and each @range below MS_ARG_LIVE.
 */
struct ms_iova_step {
	__u64 pages, pfn;
	__u32 range; /* an index, which joins an allocation to its free */
	__u32 line; /* of the capture, for messages */
	__u16 domain, cpu;
	__u8 action, flags, caller, padding;
};

struct ms_iova_outcome {
	/* What a call allocated or freed; 0 if it failed, or had nothing to free. */
	__u64 pfn;
	__u64 ns;
};

#define MS_MAX_FIGURES 24

/*
 * Figures of a tree workload's memory. The first is absent if the nodes could not be
 * counted, and an older module or engine gives none but, for tree-store, the last.
 */
#define MS_NODES_ALLOCATED "nodes_allocated"
#define MS_LIVE_NODES "live_nodes"
#define MS_LIVE_BYTES "live_bytes"
#define MS_LEAF_SLOTS "leaf_slots"
#define MS_LEAF_SLOTS_USED "leaf_slots_used"
#define MS_HEIGHT "height"

struct ms_figure {
	char name[MS_NAME_SIZE];
	__u64 value;
};

struct ms_result {
	__u64 ops, ns;
	__u32 verdict;
	__u32 nr_figures;
	struct ms_figure figures[MS_MAX_FIGURES];
	char message[256];
};

/*
 * Runs a workload or a self-test in the calling task. ENODEV: no such engine.
 * ENOENT: no such job. EINVAL: see the message. EINTR: the task is being killed.
 */
struct ms_run {
	char engine[MS_NAME_SIZE];
	char job[MS_NAME_SIZE];
	__u64 args[MS_NR_ARGS];
	struct ms_result result;
};

#define MS_IOCTL 0xb9
#define MS_GET_ENGINE _IOWR(MS_IOCTL, 0, struct ms_engine_info)
#define MS_GET_TEST _IOWR(MS_IOCTL, 1, struct ms_test_info)
#define MS_RUN _IOWR(MS_IOCTL, 2, struct ms_run)
/* Makes the running kernel's stores fire maplescope_store, until the file is closed. */
#define MS_START_TIMING _IO(MS_IOCTL, 3)
/* Fires maplescope_store, with no tree, for calls to an empty function. */
#define MS_TIME_NOTHING _IO(MS_IOCTL, 4)
/* How many stores the probe has missed. */
#define MS_GET_MISSED _IOR(MS_IOCTL, 5, __u64)
/*
 * Takes the descriptor of a raw tracepoint program, and runs it wherever
 * maplescope_store fires, with the same arguments, until the file is closed. That
 * costs less than attaching it there. EBUSY: the module already has a program.
 */
#define MS_SET_PROGRAM _IOW(MS_IOCTL, 6, __s32)

#endif
