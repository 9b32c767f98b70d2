/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_ARCH_X86_64_H
#define KMOD_ARCH_X86_64_H

#include <linux/kprobes.h>
#include <linux/ptrace.h>
#include <asm/nops.h>
#include <asm/text-patching.h>

/* For a kprobe at a function's entry. */
static inline void ms_arch_set_first_argument(struct pt_regs *regs, long value)
{
	regs->di = value;
}

/* Whether the kernel has optimised the probe: replaced its trap with a jump. */
static inline bool ms_arch_kprobe_is_jump(const struct kprobe *probe)
{
	return READ_ONCE(*probe->addr) == JMP32_INSN_OPCODE;
}

/* The body of an empty function whose probe can be optimised: a jump fits in it. */
static __always_inline void ms_arch_optimisable_nop(void)
{
	asm volatile(_ASM_BYTES(BYTES_NOP5));
}

/* And of one whose probe cannot: it branches into the bytes that a jump would cover. */
static __always_inline void ms_arch_unoptimisable_nop(void)
{
	asm volatile("nop; 1: test %%rsp, %%rsp; jz 1b" : : : "cc");
}

#endif
