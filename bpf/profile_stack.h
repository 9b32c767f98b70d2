/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_PROFILE_STACK_H
#define BPF_PROFILE_STACK_H

/* Finds what a sample's kernel stack was doing, from the ranges of code on it. */

#include "bpf/base.h"
#include "bpf/profile_state.h"

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct profile_setup);
} setup SEC(".maps");

PER_CPU_ARRAY(samplers, struct sampler, 1);

static __always_inline struct profile_setup *get_setup(void)
{
	const __u32 zero = 0;

	return bpf_map_lookup_elem(&setup, &zero);
}

/* What the frames have shown so far, from the innermost outwards. */
struct finding {
	__u32 function, column;
	__u32 tree_column, store_column, allocator;
	bool in_tree, in_store, in_allocator, is_open_ended;
	bool is_decided, in_interrupt;
};

/* The last range that starts at or below @address. Global, so that it is verified once. */
__noinline int range_below(__u64 address)
{
	struct profile_setup *known = get_setup();
	__u64 at = 0;

	if (!known)
		return 0;
#pragma unroll
	for (__u64 step = MAX_CODE_RANGES / 2; step; step /= 2) {
		/* Halves cannot overflow. A branch would have the verifier try every way. */
		__s64 is_above = (__s64)(address / 2 -
					 known->ranges[at + step].start / 2) >>
				 63;

		barrier_var(is_above);
		at += step & ~is_above;
	}
	return (int)at;
}

static __always_inline void note_tree_code(struct finding *found,
					   const struct code_range *range)
{
	if (!found->in_tree)
		found->function = range->function;
	found->in_tree = true;
	found->is_open_ended |= range->is_open_ended;
	if (range->role == ROLE_TREE)
		found->tree_column = range->column;
	if (range->role != ROLE_STORE)
		return;
	found->in_store = true;
	/* The outermost path is the store's, and the dispatcher has none. */
	if (range->column >= PATH_COLUMN(0))
		found->store_column = range->column;
}

/* Returns whether the frames further out can be ignored. */
static long note_frame(__u32 depth, struct finding *found)
{
	struct sampler *sampler = this_cpu_element(&samplers, 0);
	struct profile_setup *known = get_setup();
	const struct code_range *range;
	__u64 address;

	if (!sampler || !known)
		return true;
	/* A return address may lie just past the end of its function. */
	address = sampler->frames[depth % PROFILE_DEPTH] - (depth > 0);
	range = &known->ranges[(__u32)range_below(address) % MAX_CODE_RANGES];
	if (address - range->start >= range->size)
		return false;
	switch (range->role) {
	case ROLE_NODES:
		if (!found->in_tree) {
			found->in_allocator = true;
			found->allocator = range->function;
		}
		return false;
	case ROLE_INTERRUPT:
		found->in_interrupt = true;
		return true;
	case ROLE_OWNER:
		if (found->in_tree)
			return true;
		break;
	case ROLE_PROBE_IF_INNERMOST:
		if (depth)
			return false;
		break;
	case ROLE_PROBE:
		break;
	default:
		note_tree_code(found, range);
		return false;
	}
	found->function = range->function;
	found->column = range->column;
	found->is_decided = true;
	return true;
}

/*
 * A breakpoint's handler runs with interrupts off. So a clock sample that falls in
 * it is delivered just afterwards, at the very instruction that has the breakpoint.
 */
static __always_inline bool is_at_breakpoint(__u64 address)
{
	for (int i = 0; i < MAX_RETURN_SITES; i++)
		if (address == shared.return_sites[i])
			return true;
	return address == shared.store_entry;
}

/* A kprobe's detour is code that the kernel made, and cannot unwind from. */
static __always_inline bool is_in_detour(const struct profile_setup *known,
					 __u64 address, long depth)
{
	return depth <= 1 && address - known->text_start >= known->text_size;
}

/* What a sample is, packed so that a global function can return it. */
#define VERDICT(function, column) ((function) << 8 | (column))
#define VERDICT_FUNCTION(verdict) ((verdict) >> 8 & 0xff)
#define VERDICT_COLUMN(verdict) ((verdict)&0xff)
#define VERDICT_OPEN_ENDED (1 << 16)
#define VERDICT_IN_INTERRUPT (1 << 17)

/* Judges the first @depth frames of this CPU's sampler. Global, so that it is verified once. */
__noinline int judge_stack(long depth)
{
	struct sampler *sampler = this_cpu_element(&samplers, 0);
	struct profile_setup *known = get_setup();
	struct finding found = {};
	__u32 verdict;

	if (!sampler || !known)
		return 0;
	if (depth <= 0)
		return VERDICT(NO_FUNCTION, known->other_kernel);
	if (is_at_breakpoint(sampler->frames[0]))
		return VERDICT(NO_FUNCTION, known->probe);
	found.tree_column = known->other_tree;
	found.store_column = known->store;
	bpf_loop(depth, note_frame, &found, 0);
	if (found.is_decided)
		return (int)VERDICT(found.function, found.column);
	if (!found.in_tree && is_in_detour(known, sampler->frames[0], depth))
		return VERDICT(NO_FUNCTION, known->probe);
	if (!found.in_tree)
		return VERDICT(NO_FUNCTION, known->other_kernel) |
		       found.in_interrupt * VERDICT_IN_INTERRUPT;
	if (found.in_allocator)
		verdict = VERDICT(found.allocator, known->nodes);
	else
		verdict = VERDICT(found.function, found.in_store ?
							  found.store_column :
							  found.tree_column);
	return (int)verdict | found.is_open_ended * VERDICT_OPEN_ENDED;
}

#endif
