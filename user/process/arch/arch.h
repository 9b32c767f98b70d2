/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_ARCH_ARCH_H
#define PROCESS_ARCH_ARCH_H

/* What padding and guests need to know of the CPU. Each architecture has one file here. */

#include <sys/user.h>

#include "base/base.h"

#define NR_SYSCALL_ARGS 6
#define NR_SYSCALL_ABIS 2

/* A way of making system calls, and its numbers for those that run a program. */
struct syscall_abi {
	uint32_t audit_arch;
	uint32_t execve, execveat;
};

/* The native one, and that of 32-bit programs. */
extern const struct syscall_abi syscall_abis[NR_SYSCALL_ABIS];

/* Returns the first system call instruction in @code, or NULL. */
const char *arch_find_syscall(const char *code, size_t size);

/* Sets @regs so that a task makes a system call with the instruction at @address. */
void arch_prepare_syscall(struct user_regs_struct *regs, uint64_t address,
			  long number, const uint64_t args[NR_SYSCALL_ARGS]);

/* Of a task that has stopped on its way out of a system call: -errno if that failed. */
long arch_syscall_result(const struct user_regs_struct *regs);

/*
 * For a task that is about to get a signal. If that has interrupted an exec, sets
 * @regs so that the exec starts again after the handler, and returns true.
 */
bool arch_restart_exec(struct user_regs_struct *regs);

/* The CPU's free-running counter, which QEMU passes on to an emulated guest. */
uint64_t arch_read_counter(void);

#endif
