/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_GATE_H
#define ANALYSIS_GATE_H

/* Passes or fails a judged comparison, for --fail-above. */

#include "analysis/comparison.h"

enum gate {
	GATE_PASSED,
	GATE_FAILED,
	GATE_TREE_FAILED, /* by the maple tree's CPU time, which is no item's */
	/* The rest cannot tell, for want of: */
	GATE_UNSURE, /* enough runs that are alike */
	GATE_ARCHITECTURES, /* one architecture */
	GATE_ONE_LAYOUT, /* more runs of the layout that decides */
	GATE_DRIFT, /* sides that took turns */
	GATE_WORK_UNKNOWN, /* knowing whether the sides did the same work */
	GATE_NO_EVENTS, /* any event on one side */
	GATE_LOST, /* events that were lost */
	GATE_UNTIMED, /* the durations of a path that matters */
};

/*
 * Sets @item and @metric to the cost that failed or that may have, if there is one.
 * For GATE_UNTIMED, @item is the untimed path.
 */
enum gate gate_check(const struct comparison *cmp, double percent,
		     const struct item **item, enum metric *metric);

/* The memory that fails the gate, or NULL. gate_check() names it only if no time fails. */
const struct item *gate_failed_memory(const struct comparison *cmp,
				      double percent);

/* Sets cmp->stopped_gate and cmp->gate_failed, for the verdict and the brief table. */
void gate_mark(struct comparison *cmp, double percent);

#endif
