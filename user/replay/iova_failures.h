/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REPLAY_IOVA_FAILURES_H
#define REPLAY_IOVA_FAILURES_H

/* Finds the allocations that failed on only one of two sides. */

#include "replay/iova_runs.h"

struct lone_failures {
	uint64_t count;
	uint32_t first_line;
	bool first_fits; /* surely; see iova_request_fits() */
};

/* Those that failed on @side, and not on @other. */
struct lone_failures iova_lone_failures(const struct iova_steps *steps,
					const struct contender *side,
					const struct contender *other);

#endif
