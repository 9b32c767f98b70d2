/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_PROFILE_STATE_H
#define BPF_PROFILE_STATE_H

/* What the profile's program and its loader both see. */

#include "bpf/shared.h"

/* Enough for the slab's slow path below a store, or for a probe's helpers. */
#define PROFILE_DEPTH 32

#define CODE_RANGE_BITS 10
#define MAX_CODE_RANGES (1 << CODE_RANGE_BITS)

/*
 * Samples are counted by function and by column. The loader numbers the functions,
 * and 0 stands for none. A column is an activity, or else a path of a store.
 */
#define MAX_PROFILE_FUNCTIONS 256
#define NO_FUNCTION 0
#define NR_ACTIVITY_COLUMNS 13
#define PATH_COLUMN(path) (NR_ACTIVITY_COLUMNS + (path))
#define NR_COLUMNS PATH_COLUMN(NR_STORE_PATHS)

/* What it means to find some code on a sample's stack, going outwards. */
enum code_role {
	/* The maple tree's. The outermost that has a column gives the sample's. */
	ROLE_TREE,
	ROLE_UNKNOWN_TREE, /* with no column of its own */
	ROLE_STORE, /* its column prevails over that of the tree's other code */
	/* An allocator's entry, which counts only if the tree's code called it. */
	ROLE_NODES,
	/* It has the sample, unless the tree's code lies further in. */
	ROLE_OWNER,
	ROLE_PROBE, /* it has the sample in any case */
	/* A return trampoline. Further out on a stack it stands for the real caller. */
	ROLE_PROBE_IF_INNERMOST,
	/* What lies further out was interrupted, and is no caller. */
	ROLE_INTERRUPT,
};

struct code_range {
	__u64 start;
	__u32 size;
	__u8 role, function, column;
	/* It is, or has inlined, a path that has no closing event; see open_path.h. */
	__u8 is_open_ended;
};

/* The loader fills this in before sampling starts. */
struct profile_setup {
	/* In order, and then to the end with the highest start. */
	struct code_range ranges[MAX_CODE_RANGES];
	__u64 text_start, text_size; /* the kernel's own code */
	__u64 clock_callback; /* the function of the CPU clock's timer */
	/* The columns of samples that no range gives one. */
	__u8 store, nodes, other_tree, other_kernel, user, probe;
	__u8 by_cycles; /* and not by the CPU clock */
	__u32 loader_tgid; /* as the kernel numbers it */
	/* How long a sample is made to take: at least the first, and up to the second more. */
	__u32 least_ns, jitter_ns;
};

struct sample_count {
	__u64 samples, cpu_ns;
};

/* All CPUs share these: each adds to them only once in a period. */
struct profile_counts {
	struct sample_count cells[MAX_PROFILE_FUNCTIONS][NR_COLUMNS];
	/* By tally, for the stores that tracepoints cannot time. */
	__u64 in_open_path[NR_STORE_TALLIES];
	__u64 missed;
	__u64 own_ns; /* what taking the samples has cost, without the interrupts */
};

/*
 * What a stack's frames have shown so far, from the innermost outwards. On the program's
 * own stack, the verifier would follow every combination of its values.
 */
struct finding {
	__u8 function, column, tree_column, store_column, allocator;
	__u8 in_tree, in_store, in_allocator, is_open_ended;
	__u8 is_decided, in_interrupt;
};

/* One CPU's. */
struct sampler {
	__u64 last_ns, last_task;
	/* Running means: the time between two samples by cycles, and what one takes. */
	__u64 period_ns, own_ns;
	__u64 frames[PROFILE_DEPTH];
	struct finding found;
} __attribute__((aligned(64)));

#endif
