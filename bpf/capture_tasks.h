/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_CAPTURE_TASKS_H
#define BPF_CAPTURE_TASKS_H

/* What the capture's programs remember of a task, from one event to the next. */

#include "bpf/capture_ring.h"

/* Two tasks share a slot only if their ids are a multiple of this apart. */
#define TASK_SLOTS (1 << 17)
#define MAX_WATCHED 3

struct task_state {
	__u64 last_event; /* a hash */
	__u64 last_rank; /* of the last program that ran for it */
	__u64 side_tree; /* the one on its stack, or 0 */
	/* A tree or 0, and addresses in it or 0; see capture_watch.h. */
	__u64 watched_tree, watched[MAX_WATCHED];
	__u64 last_set; /* a hash of the range that it last stored a VMA in */
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, TASK_SLOTS);
	__type(key, __u32);
	__type(value, struct task_state);
} tasks SEC(".maps");

static __always_inline struct task_state *task_state(void)
{
	__u32 slot = bpf_get_current_pid_tgid() % TASK_SLOTS;

	return bpf_map_lookup_elem(&tasks, &slot);
}

/*
 * From 7.0 on a raw program can be preempted, and its CPU then skips it until that
 * task runs again. So spare programs follow it on the same tracepoint, and the first
 * that runs takes the event. They run in the order of @rank, which is 0 for the first.
 * So the task is at a new event if the rank has not risen, or if @hash has changed.
 */
static __always_inline bool is_new_event(__u64 hash, __u32 rank)
{
	struct task_state *task;
	bool is_new;

	if (!capture.has_spares)
		return true;
	task = task_state();
	if (!task)
		return false;
	is_new = rank <= task->last_rank || hash != task->last_event;
	task->last_event = hash;
	task->last_rank = rank;
	if (is_new && rank)
		__sync_fetch_and_add(&capture.rescued, 1);
	return is_new;
}

#endif
