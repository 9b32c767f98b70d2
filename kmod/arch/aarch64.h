/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_ARCH_AARCH64_H
#define KMOD_ARCH_AARCH64_H

/* x86_64.h says what each function is for. */

#include <linux/kprobes.h>
#include <linux/ptrace.h>
#include <linux/timex.h>

static inline void ms_arch_set_first_argument(struct pt_regs *regs, long value)
{
	regs->regs[0] = value;
}

/*
 * Every probe traps. The kernel then simulates the probed instruction if it can, and
 * otherwise runs a copy, which takes a second trap.
 */
static inline bool ms_arch_kprobe_is_quick(const struct kprobe *probe)
{
	return probe->ainsn.api.handler;
}

/* Every branch is simulated. */
static __always_inline void ms_arch_quickly_probed_nop(void)
{
	asm volatile("b 1f; 1:");
}

static __always_inline void ms_arch_slowly_probed_nop(void)
{
	asm volatile("mov x0, x0");
}

static __always_inline u64 ms_arch_cycles(void)
{
	return get_cycles();
}

static inline bool ms_arch_cycles_are_stable(void)
{
	return true;
}

/* Beside the traps, reading the counter directly would save little: use the kernel's clock. */
static inline u32 ms_arch_timekeeping_khz(void)
{
	return 0;
}

#endif
