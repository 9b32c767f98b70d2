// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "trace/arch/arch.h"
#include "trace/clock.h"

static uint64_t time_turns(uint64_t turns)
{
	uint64_t start = now_ns();

	arch_spin(turns);
	return now_ns() - start;
}

/*
 * Asks the clock itself, so that it also holds in a QEMU that we did not start.
 * An interrupt lengthens the try that it falls in. So the tries are many, and far
 * shorter than the 10 us that perf's clock leaves between samples at the least.
 */
static bool counts_instructions(void)
{
	const int64_t extra_turns = 100, slack_ns = 50;
	uint64_t short_ns = UINT64_MAX, long_ns = UINT64_MAX;

	for (int try = 0; try < 200; try++) {
		uint64_t ns = time_turns(1);

		short_ns = MIN(short_ns, ns);
		ns = time_turns(1 + extra_turns);
		long_ns = MIN(long_ns, ns);
	}
	return llabs((int64_t)(long_ns - short_ns) -
		     extra_turns * arch.instructions_per_turn) <= slack_ns;
}

enum clock_kind clock_detect(void)
{
	if (!arch_is_emulated())
		return CLOCK_KIND_NATIVE;
	return counts_instructions() ? CLOCK_KIND_INSTRUCTIONS :
				       CLOCK_KIND_EMULATED;
}
