/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_TIMELINE_H
#define MODEL_TIMELINE_H

/* How the series grew during a recording, in a fixed amount of memory. */

#include "model/hist.h"

#define MAX_INTERVALS 128
/* Octave 0 is 0 ns, and octave n is 2^(n-1) to 2^n - 1. The last is open. */
#define NR_OCTAVES (BUCKET_TOP_BIT + 2)

/* A series' events and their durations, in one interval or up to the end of one. */
struct interval_counts {
	uint64_t count;
	uint64_t octaves[NR_OCTAVES];
};

struct timeline {
	uint64_t ends_ns[MAX_INTERVALS];
	size_t nr_intervals;
	/*
	 * A tick is a call of timeline_add(). An interval lasts 2^@halvings ticks,
	 * and the last interval has had @ticks so far.
	 */
	unsigned int halvings;
	uint64_t ticks;
};

struct recording;
struct series;

/* Notes the totals so far. A full timeline joins its intervals in pairs. */
void timeline_add(struct recording *rec, uint64_t end_ns);

/* What @series gained in one interval. */
struct interval_counts timeline_gain(const struct series *series,
				     size_t interval);

#endif
