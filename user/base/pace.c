// SPDX-License-Identifier: GPL-2.0-only
#include "base/base.h"
#include "base/pace.h"

/* Readings are compared between recordings, so the loop and its length must stay as they are. */
#define ROUNDS 40000
/* The quickest counts, as an interrupt is no change of speed. */
#define TRIES 5

/*
 * The sums are independent, so they need the whole core and slow down when it is shared.
 * The empty assembly keeps the compiler from working them out.
 */
static uint64_t time_loop(void)
{
	uint64_t start = now_ns(), a = 0, b = 0, c = 0, d = 0, e = 0, f = 0;

	for (uint64_t round = 0; round < ROUNDS; round++) {
		a += round;
		b += round;
		c += round;
		d += round;
		e += round;
		f += round;
		__asm__ volatile(""
				 : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e),
				   "+r"(f));
	}
	return now_ns() - start;
}

void pace_measure(struct pace *pace)
{
	uint64_t quickest = UINT64_MAX;

	for (int i = 0; i < TRIES; i++) {
		uint64_t ns = time_loop();

		quickest = MIN(quickest, ns);
	}
	pace_merge(pace, (struct pace){ quickest, quickest });
}

void pace_merge(struct pace *into, struct pace from)
{
	if (!from.fastest_ns)
		return;
	if (!into->fastest_ns || from.fastest_ns < into->fastest_ns)
		into->fastest_ns = from.fastest_ns;
	into->slowest_ns = MAX(into->slowest_ns, from.slowest_ns);
}
