// SPDX-License-Identifier: GPL-2.0-only
#include <linux/audit.h>
#include <string.h>
#include <sys/syscall.h>

#include "process/arch/arch.h"

#define ARM_EXECVE 11
#define ARM_EXECVEAT 387

#define SYSCALL_NUMBER_REGISTER 8
#define SVC_0 0xd4000001
/* The CPU ignores the top byte of an address that it returns to. */
#define IGNORED_ADDRESS_BIT (1ULL << 56)

const struct syscall_abi syscall_abis[NR_SYSCALL_ABIS] = {
	{ AUDIT_ARCH_AARCH64, SYS_execve, SYS_execveat },
	{ AUDIT_ARCH_ARM, ARM_EXECVE, ARM_EXECVEAT },
};

const char *arch_find_syscall(const char *code, size_t size)
{
	const uint32_t instruction = SVC_0;

	for (size_t at = 0; at + sizeof(instruction) <= size;
	     at += sizeof(instruction))
		if (!memcmp(code + at, &instruction, sizeof(instruction)))
			return code + at;
	return NULL;
}

void arch_prepare_syscall(struct user_regs_struct *regs, uint64_t address,
			  long number, const uint64_t args[NR_SYSCALL_ARGS])
{
	regs->pc = address;
	regs->regs[SYSCALL_NUMBER_REGISTER] = number;
	memcpy(regs->regs, args, NR_SYSCALL_ARGS * sizeof(*args));
}

long arch_syscall_result(const struct user_regs_struct *regs)
{
	return (long)regs->regs[0];
}

/*
 * By now the kernel has set the registers for a restart. It goes back on that for a
 * handler without SA_RESTART, unless a debugger has changed the program counter. So
 * this changes it to the same place. That is harmless if no exec was interrupted.
 */
bool arch_restart_exec(struct user_regs_struct *regs)
{
	uint64_t number = regs->regs[SYSCALL_NUMBER_REGISTER];

	if (number != SYS_execve && number != SYS_execveat)
		return false;
	regs->pc |= IGNORED_ADDRESS_BIT;
	return true;
}

uint64_t arch_read_counter(void)
{
	uint64_t ticks;

	asm volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
}
