// SPDX-License-Identifier: GPL-2.0-only
/* Keeps the set of followed processes: the first one and its descendants. */

#include "bpf/filter.h"

/*
 * Every new process gets its bit written, set or clear, before it runs. So a
 * recycled process id inherits nothing, and exits need no probe. The parent fires
 * this event with interrupts off, so unlike fork's own it is never skipped.
 */
SEC("raw_tp/sched_wakeup_new")
int BPF_PROG(on_new_task, struct task_struct *child)
{
	__u32 tgid = BPF_CORE_READ(child, tgid);
	bool followed;

	if (tgid != BPF_CORE_READ(child, pid))
		return 0;
	followed = task_is_followed(bpf_get_current_task_btf(), config.target);
	if (followed != is_followed(tgid))
		set_followed(tgid, followed);
	return 0;
}

/* This fires when exec is done, just before the first instruction. */
SEC("raw_tp/sched_process_exec")
int on_exec(void *ctx)
{
	if (shared.sought_pid)
		seek_first_process();
	return 0;
}
