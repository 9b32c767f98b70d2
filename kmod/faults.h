/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_FAULTS_H
#define KMOD_FAULTS_H

/* Makes an engine's node allocations fail, in its own allocator. */

#include <linux/jump_label.h>

#include "kmod/engine.h"

DECLARE_STATIC_KEY_FALSE(ms_faults_armed);

/* What happened to the allocations that one piece of work made. */
struct ms_faults {
	unsigned int percent; /* in: how many should fail */
	u64 random; /* in: the seed */
	u64 tried, failed, blocking;
	struct task_struct *task; /* on PREEMPT_RT, others may preempt it */
};

/* One job at a time. Fails if the running kernel's allocator cannot be probed. */
int ms_faults_arm(const struct ms_engine *engine);
void ms_faults_disarm(const struct ms_engine *engine);

/* Between these, the caller's allocations are subject to @faults, and it must not block. */
unsigned long ms_faults_begin(struct ms_faults *faults);
void ms_faults_end(unsigned long flags);

bool ms_fault_decide(gfp_t gfp);

static __always_inline bool ms_should_fail(gfp_t gfp)
{
	return static_branch_unlikely(&ms_faults_armed) && ms_fault_decide(gfp);
}

#endif
