/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_CULPRITS_H
#define BPF_CULPRITS_H

/*
 * Counts and times events by stack and by process, in tables of a fixed size.
 * Where a set is full, a newcomer takes the place of its cheapest, and inherits
 * that weight so as not to be the next to go (the Space-Saving algorithm). So one
 * that has over a sixteenth of its set's cost is kept, however late it comes.
 */

#include "bpf/base.h"

/* The loader shrinks these when they are not wanted. Stacks come first in the sets. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, NR_CULPRIT_TABLES *CULPRIT_SETS);
	__type(key, __u32);
	__type(value, struct culprit_set);
} culprit_sets SEC(".maps");

/* The stack, or the process, that has each slot. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, CULPRIT_SLOTS);
	__type(key, __u32);
	__type(value, struct stack_key);
} stacks SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, CULPRIT_SLOTS);
	__type(key, __u32);
	__type(value, struct process_key);
} processes SEC(".maps");

#define NOT_NEW (-1) /* see add_to_culprit() */
/* What an event weighs besides its duration, which it may lack. */
#define EVENT_WEIGHT_NS 256

/* Never 0, which marks a free slot. */
static __always_inline __u64 hash_words(const void *key, int words)
{
	__u64 hash = 0;

	for (int i = 0; i < words; i++) {
		hash = (hash ^ ((const __u64 *)key)[i]) * 0x9e3779b97f4a7c15ULL;
		hash ^= hash >> 32;
	}
	return hash | 1ULL << 63;
}

/* A branch would have the verifier follow every order of the values. */
static __always_inline __s64 lesser_without_branch(__s64 a, __s64 b)
{
	__s64 negative = (a - b) >> 63;

	barrier_var(negative);
	return b + ((a - b) & negative);
}

static __always_inline __u64 weight_of(const struct culprit_set *set, __u32 way)
{
	return set->inherited[way] + set->spent[way].sum_ns +
	       set->spent[way].count * EVENT_WEIGHT_NS;
}

static __always_inline __u32 cheapest_way(const struct culprit_set *set)
{
	__s64 least = ~0ULL >> 1;

	/*
	 * The low bits carry the way's number along with its weight. As a loop, this
	 * takes more stack with clang 19 than note_stack()'s callers leave it.
	 */
#pragma unroll
	for (int way = 0; way < CULPRIT_WAYS; way++)
		least = lesser_without_branch(
			weight_of(set, way) * CULPRIT_WAYS + way, least);
	return (__u64)least % CULPRIT_WAYS;
}

static __always_inline void add_event(struct spent *spent, bool timed, __u64 ns)
{
	__sync_fetch_and_add(&spent->count, 1);
	if (!timed)
		return;
	__sync_fetch_and_add(&spent->timed, 1);
	__sync_fetch_and_add(&spent->sum_ns, ns);
	for (int try = 0; try < 2; try++) {
		__u64 max = spent->max_ns;

		if (ns > max)
			__sync_val_compare_and_swap(&spent->max_ns, max, ns);
	}
}

/*
 * Adds an event to the culprit with this hash. Returns its slot if it is new,
 * for the caller to say who has it. A stack's key leaves the program no room on
 * its own stack for a further call, so this is inlined.
 */
static __always_inline int add_to_culprit(enum culprit_table table, __u64 hash,
					  bool timed, __u64 ns)
{
	__u32 number = table * CULPRIT_SETS + hash % CULPRIT_SETS, way;
	struct culprit_set *set = bpf_map_lookup_elem(&culprit_sets, &number);
	__u64 *lost = &shared.culprits_lost[table], old;
	struct spent *spent;

	if (!set)
		return NOT_NEW;
	for (way = 0; way < CULPRIT_WAYS; way++) {
		if (set->hashes[way] == hash) {
			add_event(&set->spent[way], timed, ns);
			return NOT_NEW;
		}
	}
	way = cheapest_way(set);
	spent = &set->spent[way];
	old = set->hashes[way];
	if (__sync_val_compare_and_swap(&set->hashes[way], old, hash) != old) {
		__sync_fetch_and_add(lost, 1);
		return NOT_NEW;
	}
	set->inherited[way] = weight_of(set, way);
	spent->timed = spent->sum_ns = spent->max_ns = 0;
	__sync_fetch_and_add(lost, __sync_lock_test_and_set(&spent->count, 0));
	add_event(spent, timed, ns);
	return hash % CULPRIT_SETS * CULPRIT_WAYS + way;
}

/*
 * At a function's first instruction, arm64 has its caller only in the link register,
 * where the unwinder does not look. A program that takes stacks there defines this
 * first, to give that register's value, or 0.
 */
#ifndef CALLER_IN_REGISTER
#define CALLER_IN_REGISTER(counted) 0
#endif

static __always_inline void take_stack(void *ctx,
				       const struct counted_event *counted,
				       __u64 addresses[STACK_DEPTH])
{
	bpf_get_stack(ctx, addresses, STACK_DEPTH * sizeof(*addresses), 0);
#ifdef LINK_REGISTER
	/* In place of the probed function, which reports leave out. */
	addresses[0] = CALLER_IN_REGISTER(counted) ?: addresses[0];
#endif
}

/* Gives the stack's *@hash at once, as it has no room to keep that for a result. */
static __noinline int note_stack(void *ctx, const struct counted_event *counted,
				 __u64 *hash)
{
	struct stack_key key;
	int slot;

	key.tally = counted->tally;
	take_stack(ctx, counted, key.addresses);
	*hash = hash_words(&key, sizeof(key) / 8);
	slot = add_to_culprit(STACK_TABLE, *hash, counted->timed, counted->ns);
	if (slot != NOT_NEW)
		bpf_map_update_elem(&stacks, &slot, &key, BPF_ANY);
	return 0;
}

static __noinline int note_process(const struct counted_event *counted)
{
	struct process_key key = { counted->tally,
				   bpf_get_current_pid_tgid() >> 32 };
	int slot;

	bpf_get_current_comm(key.comm, sizeof(key.comm));
	slot = add_to_culprit(PROCESS_TABLE, hash_words(&key, sizeof(key) / 8),
			      counted->timed, counted->ns);
	if (slot != NOT_NEW)
		bpf_map_update_elem(&processes, &slot, &key, BPF_ANY);
	return 0;
}

#endif
