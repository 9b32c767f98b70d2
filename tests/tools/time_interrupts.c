// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the clock for a tenth of a second, and prints how much longer interrupts made
 * that, as "bench" would. A gap of over 200 us is rather another task's or the hypervisor's, and is left out.
 */
#include <stdio.h>
#include <time.h>

#define SHORTEST_GAP_NS 500
#define LONGEST_GAP_NS 200000
#define NSEC_PER_SEC 1000000000LL

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

int main(void)
{
	long long last = now_ns(), working = 0, interrupted = 0;

	while (working < NSEC_PER_SEC / 10) {
		long long gap = now_ns() - last;

		last += gap;
		if (gap < SHORTEST_GAP_NS)
			working += gap;
		else if (gap < LONGEST_GAP_NS)
			interrupted += gap;
	}
	printf("interrupts: 1 ops, %lld ns/op\n", working + interrupted);
	return 0;
}
