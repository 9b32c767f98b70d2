// SPDX-License-Identifier: GPL-2.0-only
#include "trace/affordable.h"

/*
 * Twenty node stores. Two debug exceptions stay below this unless each goes to a
 * hypervisor: under KVM one takes about 10 us.
 */
#define DEAR_NS 4000
/* A whole node store. */
#define UNSTEADY_NS 200

#define INSIST "--timing breakpoint times every store all the same"

enum breakpoint_use weigh_breakpoints(const struct calibration *cost,
				      enum clock_kind clock, bool details,
				      struct error *why)
{
	uint64_t added_ns = MAX(cost->breakpoints_ns, cost->ns);

	/* An emulator's time is nobody's machine, and instruction counts are steady. */
	if (clock != CLOCK_KIND_NATIVE)
		return TIME_EVERY_STORE;
	if (cost->jitter_ns > UNSTEADY_NS) {
		fail(why, INSIST,
		     "breakpoints add %.1fus to each store here and vary by %.2fus, which would drown the fast paths",
		     (double)added_ns / 1000, (double)cost->jitter_ns / 1000);
		return TIME_OTHERWISE;
	}
	if (added_ns <= DEAR_NS)
		return TIME_EVERY_STORE;
	fail(why, INSIST,
	     "breakpoints add %.1fus to each store of every process here, which would slow the machine",
	     (double)added_ns / 1000);
	/* Those options look at every store. */
	return details ? TIME_OTHERWISE : TIME_A_FRACTION;
}
