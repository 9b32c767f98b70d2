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

#define NO_RANGE (-1)

/* The range that has @address, or NO_RANGE. Global, so that it is verified once. */
__noinline int range_at(__u64 address)
{
	struct profile_setup *known = get_setup();
	__u64 at = 0;

	if (!known)
		return NO_RANGE;
#pragma unroll
	for (__u64 step = MAX_CODE_RANGES / 2; step; step /= 2) {
		/*
		 * The sign says whether that range starts at or below it; halves cannot overflow.
		 * At a branch, or a mask made by a signed shift, the verifier would try both ways.
		 */
		__u64 is_below =
			known->ranges[at + step].start / 2 - address / 2 - 1;

		barrier_var(is_below);
		is_below >>= 63;
		barrier_var(is_below);
		at += step * is_below;
	}
	return address - known->ranges[at].start < known->ranges[at].size ?
		       (int)at :
		       NO_RANGE;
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

/* Returns whether the frames further out can be ignored. Global, so that it is verified once. */
__noinline int note_frame(__u32 depth)
{
	struct sampler *sampler = this_cpu_element(&samplers, 0);
	struct profile_setup *known = get_setup();
	const struct code_range *range;
	struct finding *found;
	__u64 address;
	int number;

	if (!sampler || !known)
		return true;
	found = &sampler->found;
	/* A return address may lie just past the end of its function. */
	address = sampler->frames[depth % PROFILE_DEPTH] - (depth > 0);
	number = range_at(address);
	if (number == NO_RANGE)
		return false;
	range = &known->ranges[(__u32)number % MAX_CODE_RANGES];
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
		return false;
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

static long visit_frame(__u32 depth, void *unused)
{
	int is_last = note_frame(depth);

	/*
	 * The verifier must see that this returns 0 or 1. clang 19 knows that of
	 * note_frame(), and would drop the test that shows it.
	 */
	barrier_var(is_last);
	return is_last ? 1 : 0;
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

static __always_inline bool is_probe_code(const struct profile_setup *known,
					  __u64 address)
{
	int number = range_at(address);
	__u8 role = known->ranges[(__u32)number % MAX_CODE_RANGES].role;

	return number != NO_RANGE &&
	       (role == ROLE_PROBE || role == ROLE_PROBE_IF_INNERMOST);
}

#ifdef LINK_REGISTER
/*
 * arm64 has more traps that hold a sample up. One follows the single step past a
 * breakpoint or a kprobe. A return kprobe's goes straight on in the caller, and
 * leaves only the trampoline's address in the link register.
 */
static __always_inline bool is_after_trap(const struct profile_setup *known,
					  struct bpf_perf_event_data *ctx)
{
	__u64 previous = PT_REGS_IP(&ctx->regs) - INSTRUCTION_SIZE;
	__u64 link = LINK_REGISTER(&ctx->regs);
	__u32 instruction = read_word(previous);

	return is_at_breakpoint(previous) || IS_KPROBE_TRAP(instruction) ||
	       (IS_CALL(instruction) && is_probe_code(known, link));
}
#else
#define is_after_trap(known, ctx) false
#endif

/*
 * Such a sample needs no stack. And the kernel's unwinder prints a warning at some
 * instructions of its return trampolines.
 */
static __always_inline bool is_in_probe(const struct profile_setup *known,
					struct bpf_perf_event_data *ctx)
{
	__u64 address = PT_REGS_IP(&ctx->regs);

	return is_probe_code(known, address) || is_at_breakpoint(address) ||
	       is_after_trap(known, ctx);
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
	struct finding *found;
	__u32 verdict;

	if (!sampler || !known)
		return 0;
	if (depth <= 0)
		return VERDICT(NO_FUNCTION, known->other_kernel);
	found = &sampler->found;
	*found = (struct finding){ .tree_column = known->other_tree,
				   .store_column = known->store };
	bpf_loop(depth, visit_frame, NULL, 0);
	if (found->is_decided)
		return (int)VERDICT(found->function, found->column);
	if (!found->in_tree && is_in_detour(known, sampler->frames[0], depth))
		return VERDICT(NO_FUNCTION, known->probe);
	if (!found->in_tree)
		return VERDICT(NO_FUNCTION, known->other_kernel) |
		       found->in_interrupt * VERDICT_IN_INTERRUPT;
	if (found->in_allocator)
		verdict = VERDICT(found->allocator, known->nodes);
	else
		verdict = VERDICT(found->function, found->in_store ?
							   found->store_column :
							   found->tree_column);
	return (int)verdict | found->is_open_ended * VERDICT_OPEN_ENDED;
}

#endif
