/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_COLLECT_H
#define BPF_COLLECT_H

/* Stacks, processes and slow events. Without DETAIL none of this is loaded. */

#include "bpf/culprits.h"

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct slow_table);
} slow SEC(".maps");

/* A program that keeps more of a slow event than its three arguments defines this first. */
#ifndef KEEP_SLOW_ARGS
#define KEEP_SLOW_ARGS(kept, args) __builtin_memcpy(kept, args, sizeof(args))
#endif

/* Returns the least duration * MAX_SLOW + its slot. Global, so that it is verified once. */
__noinline __u64 quickest_slot(void)
{
	const __u32 zero = 0;
	struct slow_table *table = bpf_map_lookup_elem(&slow, &zero);
	__s64 least = ~0ULL >> 1;

	for (int i = 0; table && i < MAX_SLOW; i++)
		least = lesser_without_branch(
			table->slots[i].counted.ns * MAX_SLOW + i, least);
	return least;
}

static __noinline int note_slow(void *ctx, const struct counted_event *counted)
{
	const __u32 zero = 0;
	struct slow_table *table = bpf_map_lookup_elem(&slow, &zero);
	struct slow_slot *slot;

	if (!table)
		return 0;
	__sync_fetch_and_add(&table->seen, 1);
	/* Another program may have been interrupted in here. */
	if (counted->ns <= table->least_ns ||
	    __sync_val_compare_and_swap(&table->busy, 0, 1))
		return 0;
	slot = &table->slots[quickest_slot() % MAX_SLOW];
	table->least_ns = slot->counted.ns;
	if (counted->ns > slot->counted.ns) {
		slot->counted = *counted;
		KEEP_SLOW_ARGS(slot->args, counted->args);
		slot->end_ns = bpf_ktime_get_ns();
		slot->pid = bpf_get_current_pid_tgid() >> 32;
		bpf_get_current_comm(slot->comm, sizeof(slot->comm));
		take_stack(ctx, counted, slot->addresses);
	}
	release(&table->busy);
	return 0;
}

/* Returns the hash of the event's stack, or 0 if none was taken. */
static __always_inline __u64
collect_details(void *ctx, const struct counted_event *counted)
{
	__u64 stack = 0;

	if (!DETAIL || !shared.running || counted->tally == TALLY_CALIBRATION)
		return 0;
	if (config.stacks) {
		note_stack(ctx, counted, &stack);
		note_process(counted);
	}
	if (config.slow_ns && counted->timed &&
	    (counted->ns >= config.slow_ns || counted->always_kept))
		note_slow(ctx, counted);
	return stack;
}

static __always_inline __u64 detail_clock(void)
{
	return DETAIL ? bpf_ktime_get_ns() : 0;
}

#endif
