/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_SAMPLER_H
#define BPF_SAMPLER_H

/*
 * Estimates the paths that have an opening event but no closing one. A sample
 * counts for the path that this CPU last opened, if that code is on the stack.
 */

#include "bpf/base.h"

#define SAMPLE_DEPTH 12

PER_CPU_ARRAY(samplers, struct sampler, 1);

static __always_inline struct sampler *this_sampler(void)
{
	return config.sample_ns ? this_cpu_element(&samplers, 0) : NULL;
}

/*
 * Says which path's tally this CPU's samples count for. Every event first sets
 * it to 0, for none, so that the probe's own time is left out.
 */
static __always_inline void sampler_set_path(__u32 tally)
{
	struct sampler *sampler = this_sampler();

	if (sampler)
		sampler->open_tally = tally;
}

/* Global, so that it is verified once. */
__noinline int is_open_ended(__u64 address)
{
	for (int i = 0; i < MAX_CODE_RANGES; i++)
		if (address - shared.open_ended[i].start <
		    shared.open_ended[i].size)
			return true;
	return false;
}

static __always_inline void sampler_tick(struct bpf_perf_event_data *ctx,
					 bool wanted)
{
	struct sampler *sampler = this_sampler();
	__u64 start = bpf_ktime_get_ns(), frames[SAMPLE_DEPTH], tally;

	if (!sampler || !wanted)
		return;
	tally = sampler->open_tally;
	sampler->ticks++;
	if (!tally || tally >= NR_STORE_TALLIES)
		return;
	bpf_get_stack(ctx, frames, sizeof(frames), 0);
	for (int i = 0; i < SAMPLE_DEPTH; i++) {
		if (is_open_ended(frames[i])) {
			sampler->samples[tally]++;
			break;
		}
	}
	sampler->own_ns += bpf_ktime_get_ns() - start;
}

#endif
