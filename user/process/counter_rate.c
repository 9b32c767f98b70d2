// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "process/arch/arch.h"
#include "process/counter_rate.h"

#define SPAN_US 20000
#define TRIES 16

struct reading {
	uint64_t ticks, ns;
};

/* Keeps the quickest try, as the task may be preempted between the two clocks. */
static struct reading read_both_clocks(void)
{
	uint64_t quickest_ns = UINT64_MAX;
	struct reading best = {};

	for (int i = 0; i < TRIES; i++) {
		uint64_t before_ns = now_ns();
		uint64_t ticks = arch_read_counter();
		uint64_t taken_ns = now_ns() - before_ns;

		if (taken_ns < quickest_ns) {
			quickest_ns = taken_ns;
			best = (struct reading){ ticks, before_ns };
		}
	}
	return best;
}

uint64_t counter_rate_khz(void)
{
	struct reading start = read_both_clocks(), end;

	usleep(SPAN_US);
	end = read_both_clocks();
	return (uint64_t)(1e6 * (double)(end.ticks - start.ticks) /
			  (double)(end.ns - start.ns));
}
