/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_CAPTURE_TREES_H
#define BPF_CAPTURE_TREES_H

/*
 * Which trees are captured, and how each begins. A tree is taken up at the target's
 * first store to it. From then on every task's stores to it are captured.
 */

#include "bpf/address_space.h"
#include "bpf/capture_tasks.h"
#include "bpf/filter.h"
#include "bpf/tree_lookup.h"

#define MAX_LIVE_TREES 65536
/* A snapshot runs within one store, and this many ranges take about 0.1 s. */
#define MAX_SNAPSHOT_RANGES (1 << 19)

struct tree_state {
	__u32 awaits_fork; /* fork has yet to store a VMA in it */
	/* That of the last RECORD_VMA_COUNT, or 0 if a store has been seen since. */
	__u32 reported_vmas;
};

/* By a tree's address. */
#define TREE_SET(name)                               \
	struct {                                     \
		__uint(type, BPF_MAP_TYPE_HASH);     \
		__uint(max_entries, MAX_LIVE_TREES); \
		__type(key, __u64);                  \
		__type(value, struct tree_state);    \
	} name SEC(".maps")

TREE_SET(address_spaces);
/* Nothing tells when one of these goes, so they must not take the others' room. */
TREE_SET(other_trees);

/* A store, or a tracepoint's part of one. */
struct sighting {
	struct record record;
	__u64 entry; /* 0 if it is NULL, or not known */
	__u32 tree_flags;
	bool was_empty;
	bool by_mas_store; /* if that is known */
};

static __always_inline __u64 tree_in(__u64 mm)
{
	return mm + bpf_core_field_offset(struct mm_struct, mm_mt);
}

static __always_inline __u64 own_tree(void)
{
	return tree_in(
		READ_MEMBER(bpf_get_current_task(), struct task_struct, mm));
}

static __always_inline bool has_tree(void *set, __u64 tree)
{
	return bpf_map_lookup_elem(set, &tree);
}

static __always_inline bool is_captured(__u64 address_space)
{
	return has_tree(&address_spaces, address_space);
}

static __always_inline bool add_tree(void *set, __u64 tree, __u32 awaits_fork)
{
	struct tree_state state = { awaits_fork };

	if (!bpf_map_update_elem(set, &tree, &state, BPF_ANY))
		return true;
	count_lost();
	return false;
}

static __always_inline void end_tree(void *set, __u64 tree)
{
	if (!bpf_map_delete_elem(set, &tree))
		PUT(tree, .type = RECORD_DESTROY);
}

/* Global, so that they are verified once. */
__noinline int is_target(void)
{
	return task_is_target(bpf_get_current_task_btf());
}

/* A command is followed only once its exec is done, but that fills its tree. */
__noinline int is_command_in_exec(void)
{
	return config.target == TARGET_COMMAND && shared.sought_pid &&
	       current_is_sought();
}

struct snapshot {
	__u64 tree, next;
	bool is_whole;
};

static long put_next_range(__u32 unused, struct snapshot *snapshot)
{
	struct range range = {};

	look_up(snapshot->tree, snapshot->next, &range);
	if (range.entry)
		PUT(snapshot->tree, { range.first }, range.last,
		    .type = RECORD_MAPPED);
	snapshot->next = range.last + 1;
	snapshot->is_whole = !snapshot->next;
	return snapshot->is_whole;
}

/*
 * Takes up an address space in mid-life. The task holds its lock, so no store falls
 * between the snapshot and the capture. Global, so that it is verified once.
 */
__noinline int take_snapshot(__u64 tree)
{
	struct snapshot snapshot = { tree };

	if (!PUT(tree, { vmas_in(mm_around(tree)) }, .type = RECORD_SNAPSHOT))
		return false;
	bpf_loop(MAX_SNAPSHOT_RANGES, put_next_range, &snapshot, 0);
	if (!snapshot.is_whole)
		count_lost();
	return add_tree(&address_spaces, tree, false);
}

/* Since 6.8 fork copies its parent's nodes, and then replaces each VMA. */
static __always_inline bool begin_copy(__u64 tree, __u64 parent)
{
	return (is_captured(parent) || take_snapshot(parent)) &&
	       PUT(tree, { parent }, .type = RECORD_COPY) &&
	       add_tree(&address_spaces, tree, true);
}

/* exec preallocates for its first store. Before 6.8 fork does not, and fills in bulk. */
static __always_inline bool begin_empty(const struct sighting *seen, __u64 own)
{
	__u64 tree = seen->record.tree;

	if (!PUT(tree, .type = RECORD_NEW_VMAS))
		return false;
	if (seen->by_mas_store)
		PUT(tree, { vmas_in(mm_around(own)) }, .type = RECORD_BULK,
		    .flags = seen->record.flags);
	return add_tree(&address_spaces, tree, false);
}

/* For a store to an address space that fork or exec is making, and that has no VMA yet. */
static __always_inline bool begin_address_space(const struct sighting *seen,
						__u64 own)
{
	__u64 tree = seen->record.tree;

	/* In case the end of an earlier one at this address was missed. */
	end_tree(&address_spaces, tree);
	if (seen->was_empty)
		return (is_target() || is_command_in_exec()) &&
		       begin_empty(seen, own);
	return is_target() && begin_copy(tree, own);
}

/* Whether the store is to be captured. Global, so that it is verified once. */
__noinline int admit_to_address_space(struct sighting *seen, __u64 own)
{
	struct tree_state *state;
	__u64 tree;

	if (!seen)
		return false;
	tree = seen->record.tree;
	state = bpf_map_lookup_elem(&address_spaces, &tree);
	if (tree != own && !(state && state->awaits_fork) &&
	    !vmas_in(mm_around(tree))) {
		if (!begin_address_space(seen, own))
			return false;
		state = bpf_map_lookup_elem(&address_spaces, &tree);
	}
	if (state) {
		if (seen->entry)
			state->awaits_fork = false;
		state->reported_vmas = 0;
		return true;
	}
	/* Without its entry, the store may be the end of one that began before the capture. */
	if (!(seen->record.flags & RECORD_HAS_ENTRY) || !is_target())
		return false;
	return take_snapshot(tree);
}

static __always_inline __u64 user_registers(void)
{
	return address_of((void *)bpf_task_pt_regs(bpf_get_current_task_btf()));
}

/* munmap gathers its VMAs in such a tree. The stack ends with the user's registers. */
static __always_inline bool is_on_stack(__u64 tree)
{
	return tree < user_registers() &&
	       tree >= READ_MEMBER(bpf_get_current_task(), struct task_struct,
				   stack);
}

static __always_inline bool begin_other_tree(const struct sighting *seen)
{
	__u64 tree = seen->record.tree;
	struct task_state *task = task_state();

	if (!task ||
	    !PUT(tree, .type = RECORD_NEW_OTHER, .flags = seen->record.flags))
		return false;
	if (!is_on_stack(tree))
		return add_tree(&other_trees, tree, false);
	if (task->side_tree && task->side_tree != tree)
		PUT(task->side_tree, .type = RECORD_DESTROY);
	task->side_tree = tree;
	return true;
}

/*
 * The same for any other tree. The loader counts and drops the stores to those that
 * have not begun. Global, so that it is verified once.
 */
__noinline int admit_to_other_tree(struct sighting *seen, __u64 own)
{
	bool is_wanted = is_target() || is_captured(own);

	if (!seen)
		return false;
	if (!capture.sees_all)
		return is_wanted && seen->record.type == RECORD_PATH;
	if (seen->was_empty && is_wanted)
		return begin_other_tree(seen);
	if (seen->was_empty)
		end_tree(&other_trees, seen->record.tree);
	return is_wanted || has_tree(&other_trees, seen->record.tree);
}

static __always_inline bool is_address_space(const struct sighting *seen,
					     __u64 own)
{
	__u64 tree = seen->record.tree;

	return tree == own || foreign_tree_kind(tree, seen->tree_flags,
						seen->entry) == VMA_TREE;
}

static __always_inline __u8 flags_of_tree(__u32 tree_flags)
{
	return (tree_flags & MT_FLAGS_USE_RCU ? RECORD_IN_RCU : 0) |
	       (tree_flags & MT_FLAGS_ALLOC_RANGE ? RECORD_TRACKS_GAPS : 0);
}

/*
 * Completes the record's flags, begins its tree if need be, and returns whether the
 * record is to be put. Inlined, as a snapshot needs nearly all the stack that BPF has.
 */
static __always_inline bool admit(struct sighting *seen)
{
	__u64 own = own_tree();

	seen->record.flags |= flags_of_tree(seen->tree_flags) |
			      (seen->entry ? RECORD_IS_SET : 0);
	if (!is_address_space(seen, own))
		return admit_to_other_tree(seen, own);
	if (seen->by_mas_store && seen->record.tree != own)
		seen->record.flags |= RECORD_BY_FORK;
	return admit_to_address_space(seen, own);
}

#endif
