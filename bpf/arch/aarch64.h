/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_ARCH_AARCH64_H
#define BPF_ARCH_AARCH64_H

/* What the BPF programs need to know of arm64. x86_64.h explains the macros that both have. */

/* NOLINTNEXTLINE(*reserved-identifier*,cert-dcl*) */
#define __TARGET_ARCH_arm64

#define IS_KERNEL_ADDRESS(address) ((__s64)(address) < 0)

/*
 * A call leaves the return address in x30, and the stack pointer alone. The callee may
 * then put a signature in the address's top bits, which in the kernel are all ones.
 */
#define CALL_PUSH_SIZE 0
#define LINK_REGISTER(regs) (PT_REGS_RET(regs) | 0xffffULL << 48)
#define RETURN_ADDRESS(regs) LINK_REGISTER(regs)

/* At a return, kprobe-multi gives no stack pointer. The caller's frame pointer does as well. */
#define KPROBE_STACK_ADDRESS(regs) PT_REGS_FP(regs)

#define MOST_BREAKPOINTS 16
#define HIT_VISITS_ALL_BREAKPOINTS 1
/* Threads whose numbers differ by this share a place; see repeated_hit.h. */
#define NR_REMEMBERED_HITS 8192

/* For profile_stack.h. The calls are bl and blr. */
#define INSTRUCTION_SIZE 4
#define IS_KPROBE_TRAP(instruction) ((instruction) == 0xd4200080)
#define IS_CALL(instruction)            \
	((instruction) >> 26 == 0x25 || \
	 ((instruction)&0xfffffc1f) == 0xd63f0000)

/* With 16 KiB pages and 48-bit addresses, the top table has only two entries. */
#define PAGE_TABLE_ALIGNMENT 16

/* libbpf ignores the suffix, and finds the member in the kernel's pt_regs. */
struct pt_regs___syscall {
	int syscallno;
};

#define SYSCALL_NUMBER(regs) \
	BPF_CORE_READ((struct pt_regs___syscall *)(regs), syscallno)

#define TO_NATIVE_ORDER "le64"

#endif
