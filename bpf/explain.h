/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_EXPLAIN_H
#define BPF_EXPLAIN_H

/* Stacks, processes and slow events. Without DETAIL none of this is loaded. */

#include "bpf/culprits.h"

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct slow_table);
} slow SEC(".maps");

/* Global, so that it is verified once. It keeps the slot's number below the duration. */
__noinline __u64 quickest_slot(void)
{
	const __u32 zero = 0;
	struct slow_table *table = bpf_map_lookup_elem(&slow, &zero);
	__s64 least = ~0ULL >> 1;

	for (int i = 0; table && i < MAX_SLOW; i++)
		least = lesser_without_branch(
			table->slots[i].what.ns * MAX_SLOW + i, least);
	return least;
}

static __noinline int note_slow(void *ctx, const struct occurrence *what)
{
	const __u32 zero = 0;
	struct slow_table *table = bpf_map_lookup_elem(&slow, &zero);
	struct slow_slot *slot;

	if (!table)
		return 0;
	__sync_fetch_and_add(&table->seen, 1);
	/* Another program may have been interrupted in here. */
	if (what->ns <= table->least_ns ||
	    __sync_val_compare_and_swap(&table->busy, 0, 1))
		return 0;
	slot = &table->slots[quickest_slot() % MAX_SLOW];
	table->least_ns = slot->what.ns;
	if (what->ns > slot->what.ns) {
		slot->what = *what;
		slot->end_ns = bpf_ktime_get_ns();
		slot->pid = bpf_get_current_pid_tgid() >> 32;
		bpf_get_current_comm(slot->comm, sizeof(slot->comm));
		bpf_get_stack(ctx, slot->frames, sizeof(slot->frames), 0);
	}
	table->busy = 0;
	return 0;
}

static __always_inline void explain(void *ctx, const struct occurrence *what)
{
	if (!DETAIL || !shared.running || what->tally == TALLY_CALIBRATION)
		return;
	if (config.stacks) {
		note_stack(ctx, what);
		note_process(what);
	}
	if (config.slow_ns && what->timed && what->ns >= config.slow_ns)
		note_slow(ctx, what);
}

static __always_inline __u64 detail_clock(void)
{
	return DETAIL ? bpf_ktime_get_ns() : 0;
}

#endif
