/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_WINDOW_STORES_H
#define BPF_WINDOW_STORES_H

/* The breakpoint programs' part in --fraction: which stores a window holds. */

#include "bpf/window.h"

struct sched_entity___migrations {
	__u64 nr_migrations;
} __attribute__((preserve_access_index));

struct task_struct___migrations {
	struct sched_entity___migrations se;
} __attribute__((preserve_access_index));

/*
 * Whether to time a store that is starting. A window ends between stores, and
 * waits for those that were preempted, or it would leave out the long ones.
 */
static __always_inline bool window_admits(bool wanted)
{
	struct window *window = this_cpu_window();
	bool over;

	if (!window || window->phase != WINDOW_OPEN)
		return false;
	if (wanted)
		over = window->events >=
		       (window->in_progress ? window->latest_end : window->end);
	else
		over = !--window->other_hits_left;
	if (over) {
		window->end = window->events;
		window->phase = WINDOW_CLOSING;
		window->alarm = 0;
	}
	return wanted && !over;
}

/* It stays the same for as long as the current task stays on this CPU. */
static __always_inline __u64 task_stamp(void)
{
	struct task_struct___migrations *current =
		(void *)bpf_get_current_task_btf();

	return current->se.nr_migrations << 32 |
	       (__u32)bpf_get_current_pid_tgid();
}

static __always_inline void window_store_begins(struct frame *frame)
{
	struct window *window = this_cpu_window();

	frame->args[WINDOW_ARG_CPU] = bpf_get_smp_processor_id();
	frame->args[WINDOW_ARG_TASK] = task_stamp();
	if (window)
		window->in_progress++;
}

/*
 * False if the task has been on another CPU. Its store may have returned there
 * unseen, and this may be the return of a later one.
 */
static __always_inline bool window_store_ends(const struct frame *frame)
{
	struct window *window = this_cpu_window();

	if (!window || frame->args[WINDOW_ARG_TASK] != task_stamp())
		return false;
	window->in_progress--;
	return true;
}

#endif
