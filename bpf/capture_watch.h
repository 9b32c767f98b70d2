/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_CAPTURE_WATCH_H
#define BPF_CAPTURE_WATCH_H

/*
 * From 6.12 on, no tracepoint fires when a VMA between two neighbours is cleared: it
 * is an exact fit by mas_store_gfp(). So a task that may be about to clear a VMA has
 * an address in it watched. If the VMA goes with no event, the gap is that store's range.
 */

#include <asm/unistd.h>

#include "bpf/capture_trees.h"

static __always_inline void watch(struct task_state *task, __u64 tree,
				  __u64 index)
{
	task->watched_tree = entry_at(tree, index) ? tree : 0;
	task->watched_index = index;
}

/* Call it between stores, with the tree locked. Global, so that it is verified once. */
__noinline int put_unseen_clear(void)
{
	struct task_state *task = task_state();
	struct range gap = {};
	__u64 tree;

	if (!task || !task->watched_tree)
		return 0;
	tree = task->watched_tree;
	look_up(tree, task->watched_index, &gap);
	if (gap.entry)
		return 0;
	task->watched_tree = 0;
	PUT(tree, { gap.first }, gap.last, .type = RECORD_STORE,
	    .path = PATH_EXACT_FIT,
	    .flags = RECORD_HAS_ENTRY |
		     flags_of_tree(BPF_CORE_READ((struct maple_tree *)tree,
						 ma_flags)));
	return 0;
}

/* Before @record is put. Global, so that it is verified once. */
__noinline int update_watch(const struct record *record)
{
	struct task_state *task = task_state();

	if (!task || !record)
		return 0;
	/* A path's event may come in the middle of its store. */
	if (record->type != RECORD_PATH)
		put_unseen_clear();
	/* fork goes on to the next VMA, which it clears if that has VM_DONTCOPY. */
	if (record->flags & RECORD_BY_FORK)
		watch(task, record->tree, record->last + 1);
	else if (record->type != RECORD_ANNOUNCED &&
		 !(record->flags & RECORD_IS_SET) &&
		 record->tree == task->watched_tree &&
		 record->first <= task->watched_index &&
		 record->last >= task->watched_index)
		task->watched_tree = 0;
	return 0;
}

#define USER_REGISTER(regs, name) \
	read_word((__u64)&name((struct pt_regs *)(regs)))

/* The first address that the current system call unmaps, or 0. */
static __always_inline __u64 address_to_unmap(void)
{
	__u64 regs = user_registers();
	__u64 call = USER_REGISTER(regs, SYSCALL_NUMBER);
	__u64 address, new_size;

	if (call != __NR_munmap && call != __NR_mremap && call != __NR_shmdt)
		return 0;
	address = USER_REGISTER(regs, PT_REGS_PARM1);
	if (call != __NR_mremap)
		return address;
	/* Shrinking unmaps the end, and moving unmaps it all. */
	new_size = USER_REGISTER(regs, PT_REGS_PARM3);
	return new_size < USER_REGISTER(regs, PT_REGS_PARM2) ?
		       address + USER_REGISTER(regs, PT_REGS_PARM2) - 1 :
		       address;
}

/* The task has just taken or downgraded the lock of @mm. */
static __always_inline void watch_system_call(__u64 mm)
{
	__u64 address = address_to_unmap(), tree = tree_in(mm);
	struct task_state *task = task_state();

	if (!address || !task || task->watched_tree == tree)
		return;
	if (is_captured(tree) || (is_target() && take_snapshot(tree)))
		watch(task, tree, address);
}

#endif
