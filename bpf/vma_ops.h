/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_VMA_OPS_H
#define BPF_VMA_OPS_H

/* What the programs and the rows of the operations on address spaces agree on. */

/* What the probes on stores add to each VMA of a fork is kept in 1/16 ns. */
#define VMA_COST_UNITS_PER_NS 16
/* It is kept for each height of the tree, which some of them walk. */
#define NR_HEIGHTS 32

/* The paths of a function, and those of mmap_lock. */
enum outcome {
	OUTCOME_OK,
	OUTCOME_FAILED,
	OUTCOME_UNKNOWN,
};

enum lock_mode {
	LOCK_READ,
	LOCK_WRITE,
	NR_LOCK_MODES,
};

#endif
