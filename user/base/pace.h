/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BASE_PACE_H
#define BASE_PACE_H

/*
 * The machine's own speed, apart from any kernel or workload: the time of a fixed loop.
 * It follows the CPU's frequency, and whatever else runs on the same core.
 */

#include <stdint.h>

/* The extremes of some readings. Both are 0 if there are none. */
struct pace {
	uint64_t fastest_ns, slowest_ns;
};

/* Takes a reading, in about 0.2 ms. A clock that is too coarse for the loop gives none. */
void pace_measure(struct pace *pace);

void pace_merge(struct pace *into, struct pace from);

#endif
