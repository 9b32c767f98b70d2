/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_ARCH_X86_64_H
#define KMOD_ARCH_X86_64_H

#include <linux/kprobes.h>
#include <linux/ptrace.h>
#include <linux/timekeeping.h>
#include <asm/msr.h>
#include <asm/nops.h>
#include <asm/text-patching.h>
#include <asm/tsc.h>

/* For a kprobe at a function's entry. */
static inline void ms_arch_set_first_argument(struct pt_regs *regs, long value)
{
	regs->di = value;
}

/* Whether the probe is of the cheaper of two kinds. Here, a jump has replaced its trap. */
static inline bool ms_arch_kprobe_is_quick(const struct kprobe *probe)
{
	return READ_ONCE(*probe->addr) == JMP32_INSN_OPCODE;
}

/* The body of an empty function whose probe is of that kind: a jump fits in it. */
static __always_inline void ms_arch_quickly_probed_nop(void)
{
	asm volatile(_ASM_BYTES(BYTES_NOP5));
}

/* And of one whose probe is not: it branches into the bytes that a jump would cover. */
static __always_inline void ms_arch_slowly_probed_nop(void)
{
	asm volatile("nop; 1: test %%rsp, %%rsp; jz 1b" : : : "cc");
}

/* The cycle counter, read after all earlier instructions, as the kernel's clock does. */
static __always_inline u64 ms_arch_cycles(void)
{
	return rdtsc_ordered();
}

/* False from when the kernel finds that the counter drifts, or that CPUs disagree. */
static inline bool ms_arch_cycles_are_stable(void)
{
	return !check_tsc_unstable();
}

static inline int ms_arch_offer_cycles(ktime_t *device_time,
				       struct system_counterval_t *counter,
				       void *unused)
{
	*device_time = 0;
	*counter = (struct system_counterval_t){ .cycles = ms_arch_cycles(),
						 .cs_id = CSID_X86_TSC };
	return 0;
}

/* The cycle counter's rate if it is the kernel's clocksource, and otherwise 0. */
static inline u32 ms_arch_timekeeping_khz(void)
{
	struct system_device_crosststamp times = {};

	/* This refuses a reading of any counter but the clocksource. */
	if (get_device_system_crosststamp(ms_arch_offer_cycles, NULL, NULL,
					  &times))
		return 0;
	return tsc_khz;
}

#endif
