/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_MOVES_H
#define ANALYSIS_MOVES_H

/* Chooses the rows of a brief comparison, and counts the others. */

#include "analysis/rows.h"

enum row_state {
	ROW_MOVED,
	ROW_TOO_FEW_RUNS, /* "unsure", as its test needs more */
	ROW_TOO_NOISY,
	ROW_UNSURE, /* for another reason, such as drift */
	ROW_UNCHANGED,
	ROW_NOT_COMPARED,
	NR_ROW_STATES
};

struct moves {
	struct rows shown; /* the most important first; the caller frees ->all */
	size_t hidden[NR_ROW_STATES];
};

/* Up to @most rows that moved. The one that stopped --fail-above is first, moved or not. */
struct moves moves_choose(const struct comparison *cmp, size_t most);

#endif
