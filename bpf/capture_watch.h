/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_CAPTURE_WATCH_H
#define BPF_CAPTURE_WATCH_H

/*
 * From 6.12 on, no tracepoint fires when a VMA between two neighbours is cleared: it
 * is an exact fit by mas_store_gfp(). So a task that may be about to clear a VMA has
 * an address in it watched. If the VMA goes with no event, the gap is that store's range.
 *
 * Only some system calls are watched. So the loader is also told how many VMAs the
 * kernel has, and marks a loss if the captured stores leave another number.
 */

#include <asm/unistd.h>

#include "bpf/capture_trees.h"

static __always_inline void watch(struct task_state *task, int which,
				  __u64 index)
{
	task->watched[which] =
		index && entry_at(task->watched_tree, index) ? index : 0;
}

static __always_inline void stop_watching(struct task_state *task, __u64 first,
					  __u64 last)
{
#pragma unroll
	for (int which = 0; which < MAX_WATCHED; which++)
		if (task->watched[which] >= first &&
		    task->watched[which] <= last)
			task->watched[which] = 0;
}

static __always_inline void put_if_cleared(struct task_state *task, __u64 index)
{
	__u64 tree = task->watched_tree;
	struct range gap = {};

	if (!index)
		return;
	look_up(tree, index, &gap);
	if (gap.entry)
		return;
	stop_watching(task, gap.first, gap.last);
	PUT(tree, { gap.first }, gap.last, .type = RECORD_STORE,
	    .path = PATH_EXACT_FIT,
	    .flags = RECORD_HAS_ENTRY |
		     flags_of_tree(BPF_CORE_READ((struct maple_tree *)tree,
						 ma_flags)));
}

/* Call it between stores, with the tree locked. Global, so that it is verified once. */
__noinline int put_unseen_clears(void)
{
	struct task_state *task = task_state();

	if (!task || !task->watched_tree)
		return 0;
#pragma unroll
	for (int which = 0; which < MAX_WATCHED; which++)
		put_if_cleared(task, task->watched[which]);
	return 0;
}

static __always_inline void start_watching(struct task_state *task, __u64 tree)
{
	task->watched_tree = tree;
	stop_watching(task, 0, ~0ULL);
}

/*
 * A path's event may lack the entry. It then belongs to the last VMA stored, if it has
 * the same range: a clear that has such an event has been widened.
 */
static __always_inline bool is_clear(struct task_state *task,
				     const struct record *record)
{
	__u64 range = mix(mix(0, record->first), record->last);

	if (!(record->flags & RECORD_HAS_ENTRY))
		return range != task->last_set;
	task->last_set = record->flags & RECORD_IS_SET ? range : 0;
	return !(record->flags & RECORD_IS_SET);
}

/* Before @record is put. Global, so that it is verified once. */
__noinline int update_watch(const struct record *record)
{
	struct task_state *task = task_state();

	if (!task || !record)
		return 0;
	/* A path's event may come in the middle of its store. */
	if (record->type != RECORD_PATH)
		put_unseen_clears();
	/* fork goes on to the next VMA, which it clears if that has VM_DONTCOPY. */
	if (record->flags & RECORD_BY_FORK) {
		start_watching(task, record->tree);
		watch(task, 0, record->last + 1);
	} else if (is_clear(task, record) && record->type != RECORD_ANNOUNCED &&
		   record->tree == task->watched_tree) {
		stop_watching(task, record->first, record->last);
	}
	return 0;
}

#define USER_REGISTER(regs, name) \
	read_word((__u64)&name((struct pt_regs *)(regs)))

/* It may unmap its destination, the end that it shrinks by, and the rest, in this order. */
static __always_inline void watch_mremap(struct task_state *task, __u64 regs)
{
	__u64 address = USER_REGISTER(regs, PT_REGS_PARM1);
	__u64 old_size = USER_REGISTER(regs, PT_REGS_PARM2);

	watch(task, 0, USER_REGISTER(regs, PT_REGS_PARM5));
	if (USER_REGISTER(regs, PT_REGS_PARM3) < old_size)
		watch(task, 1, address + old_size - 1);
	watch(task, 2, address);
}

/* libbpf ignores the suffix, and finds the member in the kernel's mm_struct. */
struct mm_struct___heap {
	unsigned long brk;
} __attribute__((preserve_access_index));

static __always_inline bool is_watched_call(__u64 call)
{
	return call == __NR_munmap || call == __NR_mremap ||
	       call == __NR_shmdt || call == __NR_brk ||
	       call == __NR_io_destroy;
}

/* The task has just taken or downgraded the lock of @mm. */
static __always_inline void watch_system_call(__u64 mm)
{
	__u64 regs = user_registers(), tree = tree_in(mm);
	__u64 call = SYSCALL_NUMBER(regs);
	struct task_state *task = task_state();

	if (!task || !is_watched_call(call))
		return;
	/* After a downgrade other tasks may report the VMA count, so the clear goes first. */
	if (task->watched_tree == tree) {
		put_unseen_clears();
		return;
	}
	if (!is_captured(tree) && !(is_target() && take_snapshot(tree)))
		return;
	start_watching(task, tree);
	if (call == __NR_mremap)
		watch_mremap(task, regs);
	else if (call == __NR_brk)
		watch(task, 0,
		      READ_MEMBER(mm, struct mm_struct___heap, brk) - 1);
	else
		watch(task, 0, USER_REGISTER(regs, PT_REGS_PARM1));
}

/*
 * The task is about to unlock @mm. Only its own is reported, since a fork that fails
 * leaves the new one with a count that is not its tree's.
 */
static __always_inline void report_vma_count(__u64 mm)
{
	__u64 tree = tree_in(mm);
	struct tree_state *state = bpf_map_lookup_elem(&address_spaces, &tree);
	__u32 vmas;

	if (!state || tree != own_tree())
		return;
	vmas = vmas_in(mm);
	if (vmas == state->reported_vmas)
		return;
	state->reported_vmas = vmas;
	PUT(tree, { vmas }, .type = RECORD_VMA_COUNT);
}

#endif
