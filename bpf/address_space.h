/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_ADDRESS_SPACE_H
#define BPF_ADDRESS_SPACE_H

/* The size of an address space. */

#include "bpf/base.h"

/* @mm is the address of an mm_struct. 0 if it is NULL. */
static __always_inline __u32 vmas_in(__u64 mm)
{
	return BPF_CORE_READ((struct mm_struct *)mm, map_count);
}

static __always_inline __u32 vmas_of_current(void)
{
	struct task_struct *task = (void *)bpf_get_current_task();

	return BPF_CORE_READ(task, mm, map_count);
}

#endif
