/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_LOCK_TIME_H
#define KMOD_LOCK_TIME_H

/*
 * Measures how long an allocator holds its spinlock, in the file that includes
 * this last. Until a workload asks for it, the cost is two no-op instructions.
 */

#include <linux/jump_label.h>
#include <linux/spinlock.h>

DECLARE_STATIC_KEY_FALSE(ms_lock_timing);

void ms_lock_taken(void);
void ms_lock_releasing(void);

static __always_inline unsigned long ms_timed_lock(spinlock_t *lock)
	__acquires(lock)
{
	unsigned long flags;

	spin_lock_irqsave(lock, flags);
	if (static_branch_unlikely(&ms_lock_timing))
		ms_lock_taken();
	return flags;
}

static __always_inline void ms_timed_unlock(spinlock_t *lock,
					    unsigned long flags)
	__releases(lock)
{
	if (static_branch_unlikely(&ms_lock_timing))
		ms_lock_releasing();
	spin_unlock_irqrestore(lock, flags);
}

#undef spin_lock_irqsave
#define spin_lock_irqsave(lock, flags) ((flags) = ms_timed_lock(lock))
#define spin_unlock_irqrestore(lock, flags) ms_timed_unlock(lock, flags)

#endif
