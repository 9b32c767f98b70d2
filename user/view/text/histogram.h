/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_HISTOGRAM_H
#define VIEW_TEXT_HISTOGRAM_H

/* A histogram as rows of text. */

#include <stdio.h>

#include "model/hist.h"

/* Neighbouring buckets, joined. The edges are inclusive. */
struct bar {
	uint64_t low, high, count;
	bool after_gap;
};

/* Fills at most @most bars (2 or more), none of them empty, and says how many. */
size_t histogram_bars(const struct hist *hist, struct bar *bars, size_t most);

void histogram_print(FILE *out, const struct hist *hist, const char *unit);
/* Only bars, in 3 or more @lines. With @joins_slowest, the slowest 1% share the last. */
void histogram_print_within(FILE *out, const struct hist *hist, size_t lines,
			    bool joins_slowest);

#endif
