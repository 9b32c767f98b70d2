// SPDX-License-Identifier: GPL-2.0-only
#include <linux/audit.h>
#include <string.h>
#include <sys/syscall.h>

#include "process/arch/arch.h"

#define I386_EXECVE 11
#define I386_EXECVEAT 358

/* Results by which a system call asks to be restarted: with SA_RESTART, and always. */
#define ERESTARTSYS 512
#define ERESTARTNOINTR 513

const struct syscall_abi syscall_abis[NR_SYSCALL_ABIS] = {
	{ AUDIT_ARCH_X86_64, SYS_execve, SYS_execveat },
	{ AUDIT_ARCH_I386, I386_EXECVE, I386_EXECVEAT },
};

/* The two bytes will do even if they lie within another instruction. */
const char *arch_find_syscall(const char *code, size_t size)
{
	static const unsigned char instruction[] = { 0x0f, 0x05 };

	return memmem(code, size, instruction, sizeof(instruction));
}

void arch_prepare_syscall(struct user_regs_struct *regs, uint64_t address,
			  long number, const uint64_t args[NR_SYSCALL_ARGS])
{
	regs->rip = address;
	regs->rax = number;
	regs->rdi = args[0];
	regs->rsi = args[1];
	regs->rdx = args[2];
	regs->r10 = args[3];
	regs->r8 = args[4];
	regs->r9 = args[5];
}

long arch_syscall_result(const struct user_regs_struct *regs)
{
	return (long)regs->rax;
}

bool arch_restart_exec(struct user_regs_struct *regs)
{
	if (regs->orig_rax != SYS_execve && regs->orig_rax != SYS_execveat)
		return false;
	if (arch_syscall_result(regs) != -ERESTARTSYS)
		return false;
	regs->rax = -ERESTARTNOINTR;
	return true;
}

uint64_t arch_read_counter(void)
{
	return __builtin_ia32_rdtsc();
}
