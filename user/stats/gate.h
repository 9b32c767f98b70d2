/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STATS_GATE_H
#define STATS_GATE_H

/* Passes or fails a judged comparison, for --fail-above. */

#include "stats/comparison.h"

enum gate {
	GATE_PASSED,
	GATE_FAILED,
	GATE_UNSURE
};

/* Sets @track and @metric to the cost that failed. */
enum gate gate_check(const struct comparison *cmp, double percent,
		     const struct track **track, enum metric *metric);

#endif
