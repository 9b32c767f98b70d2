// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "util/base.h"
#include "util/clock.h"

const char *const clock_names[NR_CLOCK_KINDS] = {
	[CLOCK_KIND_NATIVE] = "native",
	[CLOCK_KIND_EMULATED] = "emulated",
	[CLOCK_KIND_INSTRUCTIONS] = "instructions",
};

#include <cpuid.h>

static bool under_tcg(void)
{
	unsigned int leaves, name[3];

	__cpuid(0x40000000, leaves, name[0], name[1], name[2]);
	return !memcmp(name, "TCGTCGTCGTCG", sizeof(name));
}

/* The best of a few tries, to get one that no interrupt lengthened. */
static uint64_t time_instructions(uint64_t instructions)
{
	uint64_t best = UINT64_MAX;

	for (int try = 0; try < 5; try++) {
		uint64_t turns = instructions / 2, ns = now_ns();

		asm volatile("1: dec %0; jnz 1b" : "+r"(turns) : : "cc");
		ns = now_ns() - ns;
		best = ns < best ? ns : best;
	}
	return best;
}

/* Asks the clock itself, so that it also holds in a QEMU that we did not start. */
static bool counts_instructions(void)
{
	const int64_t step = 100000, slack = 50;
	int64_t once = (int64_t)time_instructions(step);
	int64_t twice = (int64_t)time_instructions(2 * step);
	int64_t thrice = (int64_t)time_instructions(3 * step);

	return llabs(twice - once - step) <= slack &&
	       llabs(thrice - twice - step) <= slack;
}

enum clock_kind clock_detect(void)
{
	if (!under_tcg())
		return CLOCK_KIND_NATIVE;
	return counts_instructions() ? CLOCK_KIND_INSTRUCTIONS :
				       CLOCK_KIND_EMULATED;
}
