// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/phrase.h"
#include "base/text.h"
#include "files/infile.h"
#include "trace/arch/arch.h"
#include "trace/clock.h"

#define CLOCKSOURCE_FILE \
	"/sys/devices/system/clocksource/clocksource0/current_clocksource"

#define NR_SPANS 128
/* Readings are rounded to whole nanoseconds, which hides any step up to this. */
#define ROUNDING_NS 3
/* On a clock with a longer step, no span is short enough to miss all interrupts. */
#define MOST_STEP_TO_COUNT_NS 1000

char *clock_source(void)
{
	const char *text = read_text(CLOCKSOURCE_FILE) ?: "";
	int length = (int)strcspn(text, "\n");

	return length ? text_escape(phrase("%.*s", length, text)) : NULL;
}

/*
 * Waits for no time at first, and in the end for a microsecond or so. The turns of
 * the two loops differ by one instruction, so that the waits have no common
 * divisor that could be taken for the step of a clock that counts instructions.
 */
static void wait_unevenly(unsigned int nth)
{
	for (unsigned int turn = nth * nth * nth / 1024; turn; turn--)
		asm volatile("");
	for (unsigned int turn = nth % 5; turn; turn--)
		asm volatile("nop");
}

static int ascending(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/*
 * The distances from each length of span to the next. Lengths that are 1 ns apart
 * count as one, at their mean: a span of so many steps is rounded either way.
 * Returns their number, or -1 if more lengths adjoin than rounding can explain.
 */
static int find_gaps(const uint64_t sorted[NR_SPANS], double gaps[NR_SPANS])
{
	double previous = 0;
	int count = 0;

	for (int first = 0, end = 0; first < NR_SPANS; first = end) {
		double mean = 0;

		while (end < NR_SPANS && sorted[end] <= sorted[first] + 1)
			mean += (double)sorted[end++];
		if (end < NR_SPANS && sorted[end] == sorted[end - 1] + 1)
			return -1;
		mean /= end - first;
		if (mean > 0)
			gaps[count++] = mean - previous;
		previous = mean;
	}
	return count;
}

static uint64_t tick_ns(void)
{
	struct timespec tick = {};

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return tick.tv_nsec;
}

/*
 * Reading the clock may take many of its steps, so the shortest span is not the
 * step. But every span is a whole number of steps, so the step is the distance
 * between neighbouring lengths. A clock that stands still all along is one that
 * only the timer tick moves.
 */
uint64_t clock_step_ns(void)
{
	double gaps[NR_SPANS], least = (double)tick_ns(), sum = 0, steps = 0;
	uint64_t spans[NR_SPANS], before = now_ns();
	int count;

	for (unsigned int i = 0; i < NR_SPANS; i++) {
		wait_unevenly(i);
		spans[i] = now_ns() - before;
		before += spans[i];
	}
	SORT(spans, NR_SPANS, ascending);
	count = find_gaps(spans, gaps);
	for (int i = 0; i < count; i++)
		least = fmin(least, gaps[i]);
	if (count < 0 || least <= ROUNDING_NS)
		return 1;
	for (int i = 0; i < count; i++) {
		if (gaps[i] < 1.5 * least) {
			sum += gaps[i];
			steps++;
		}
	}
	return llround(steps > 0 ? sum / steps : least);
}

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
	const int64_t step_ns = (int64_t)clock_step_ns();
	const int64_t extra_turns = 100 + step_ns, slack_ns = 50 + step_ns;
	uint64_t short_ns = UINT64_MAX, long_ns = UINT64_MAX;

	if (step_ns > MOST_STEP_TO_COUNT_NS)
		return false;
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
