/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_ARCH_X86_64_H
#define BPF_ARCH_X86_64_H

/*
 * What the BPF programs need to know of x86-64. The Makefile includes its
 * architecture's file before the first line of each program.
 */

/* Selects the registers behind libbpf's PT_REGS_*() macros. */
/* NOLINTNEXTLINE(*reserved-identifier*,cert-dcl*) */
#define __TARGET_ARCH_x86

/* Whether code at this address is the kernel's, and not a process's. */
#define IS_KERNEL_ADDRESS(address) ((__s64)(address) < 0)

/* How far a call instruction lowers the stack pointer, and a return raises it. */
#define CALL_PUSH_SIZE sizeof(long)

/*
 * Where a function will return to, from the registers at its first instruction. A CPU
 * whose calls leave that in a register also defines LINK_REGISTER(regs).
 */
#define RETURN_ADDRESS(regs) read_word(PT_REGS_SP(regs))

/* Tells a call from all others in progress, at a kprobe on its entry or its return. */
#define KPROBE_STACK_ADDRESS(regs) PT_REGS_SP(regs)

/* The most that any CPU of this architecture has. */
#define MOST_BREAKPOINTS 4
/* Whether the kernel looks at each that is set, in order, to find the one that was hit. */
#define HIT_VISITS_ALL_BREAKPOINTS 0

/* The address of a process's top page table is a multiple of this. */
#define PAGE_TABLE_ALIGNMENT 4096

/* From the address of a task's user registers: the system call that it is in, or -1. */
#define SYSCALL_NUMBER(regs) \
	read_word((__u64) & ((struct pt_regs *)(regs))->orig_rax)

/* The BPF instruction that converts a word to this CPU's own byte order. */
#define TO_NATIVE_ORDER "le64"

#endif
