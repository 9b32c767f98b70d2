/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_EXPLAIN_H
#define BPF_EXPLAIN_H

/* Stacks, processes and slow events. Without DETAIL none of this is loaded. */

#include "bpf/base.h"

/* The loader shrinks those that are not wanted. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_STACKS);
	__type(key, struct stack_key);
	__type(value, struct spent);
} stacks SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_PROCESSES);
	__type(key, struct process_key);
	__type(value, struct spent);
} processes SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct slow_table);
} slow SEC(".maps");

static __always_inline void *find_or_add(void *map, const void *key)
{
	static const struct domain_stats zeros;
	void *value = bpf_map_lookup_elem(map, key);

	if (value)
		return value;
	bpf_map_update_elem(map, key, &zeros, BPF_NOEXIST);
	return bpf_map_lookup_elem(map, key);
}

static __always_inline void spend(void *map, const void *key,
				  const struct occurrence *what, __u64 *lost)
{
	struct spent *spent = find_or_add(map, key);

	if (!spent) {
		__sync_fetch_and_add(lost, 1);
		return;
	}
	__sync_fetch_and_add(&spent->count, 1);
	if (!what->timed)
		return;
	__sync_fetch_and_add(&spent->timed, 1);
	__sync_fetch_and_add(&spent->sum_ns, what->ns);
	for (int try = 0; try < 2; try++) {
		__u64 max = spent->max_ns;

		if (what->ns > max)
			__sync_val_compare_and_swap(&spent->max_ns, max,
						    what->ns);
	}
}

static __noinline int note_stack(void *ctx, const struct occurrence *what)
{
	struct stack_key key;

	key.tally = what->tally;
	bpf_get_stack(ctx, key.frames, sizeof(key.frames), 0);
	spend(&stacks, &key, what, &shared.stacks_lost);
	return 0;
}

static __noinline int note_process(const struct occurrence *what)
{
	struct process_key key = { what->tally,
				   bpf_get_current_pid_tgid() >> 32 };

	bpf_get_current_comm(key.comm, sizeof(key.comm));
	spend(&processes, &key, what, &shared.processes_lost);
	return 0;
}

/* Global, so that it is verified once. It keeps the slot's number below the duration. */
__noinline __u64 quickest_slot(void)
{
	const __u32 zero = 0;
	struct slow_table *table = bpf_map_lookup_elem(&slow, &zero);
	__s64 least = ~0ULL >> 1;

	for (int i = 0; table && i < MAX_SLOW; i++) {
		__s64 over = table->slots[i].what.ns * MAX_SLOW + i - least;
		__s64 negative = over >> 63;

		/* A branch here would have the verifier follow every order. */
		barrier_var(negative);
		least += over & negative;
	}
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
