/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_VMA_PATHS_H
#define BPF_VMA_PATHS_H

/* The numbers that the programs and the rows give the paths of operations on address spaces. */

enum outcome {
	OUTCOME_OK,
	OUTCOME_FAILED,
	OUTCOME_UNKNOWN,
};

#endif
