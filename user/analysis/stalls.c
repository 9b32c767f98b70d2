// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "analysis/stalls.h"

/* An emulator can take milliseconds over a quick call, when it first translates its code. */
#define EMULATOR_SLOWNESS 50

uint64_t threshold_on(enum clock_kind clock, uint64_t ns)
{
	return clock == CLOCK_KIND_EMULATED ? ns * EMULATOR_SLOWNESS : ns;
}

static void add_series(struct stalls *stalls, const struct series *series,
		       uint64_t stall_ns)
{
	const struct hist *hist = &series->hist;

	stalls->of_calls += series->count;
	stalls->is_lower_bound |= series->coverage == COVERAGE_PARTIAL ||
				  hist->timed < series->count;
	for (unsigned int i = 0; i < NR_BUCKETS; i++) {
		if (!hist->buckets[i] || bucket_low(i) < stall_ns)
			continue;
		stalls->count += hist->buckets[i];
		stalls->shortest_ns =
			MIN(stalls->shortest_ns, MAX(bucket_low(i), hist->min));
		stalls->longest_ns = MAX(stalls->longest_ns, hist->max);
	}
}

struct stalls find_stalls(const struct recording *rec,
			  const struct operation *op)
{
	struct stalls stalls = { .shortest_ns = UINT64_MAX };

	recording_for_each_series(rec, series)
		if (op->stall_ns && !strcmp(series->key.op, op->name))
			add_series(&stalls, series,
				   threshold_on(rec->clock, op->stall_ns));
	return stalls;
}

bool series_has_stall(const struct recording *rec, const struct series *series)
{
	uint64_t stall_ns = operation_named(series->key.op)->stall_ns;
	struct stalls stalls = {};

	if (stall_ns)
		add_series(&stalls, series, threshold_on(rec->clock, stall_ns));
	return stalls.count;
}

bool stalls_are_alike(const struct stalls *stalls)
{
	return stalls->longest_ns - stalls->shortest_ns <=
	       stalls->longest_ns / 20;
}
