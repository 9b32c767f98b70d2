/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_STALLS_H
#define ANALYSIS_STALLS_H

/* Calls that took far longer than their operation should; see stall_ns in ops/ops.h. */

#include "model/recording.h"
#include "ops/ops.h"

struct stalls {
	uint64_t count, of_calls;
	uint64_t shortest_ns,
		longest_ns; /* the first is as exact as its bucket */
	bool is_lower_bound; /* some calls were lost or not timed */
};

/* What a threshold of @ns on hardware comes to on @clock. */
uint64_t threshold_on(enum clock_kind clock, uint64_t ns);

struct stalls find_stalls(const struct recording *rec,
			  const struct operation *op);

bool series_has_stall(const struct recording *rec, const struct series *series);

/* Whether the longest can stand for them all. */
bool stalls_are_alike(const struct stalls *stalls);

#endif
