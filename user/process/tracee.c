// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "process/tracee.h"

/* With PTRACE_O_TRACESYSGOOD, the signal of a stop at either end of a system call */
#define SYSCALL_STOP (SIGTRAP | 0x80)
#define MAX_ERRNO 4095

static FILE *open_in_proc(pid_t pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return fopen(path, "re");
}

int tracee_attach(pid_t thread)
{
	/* If we die, it must not run on with the registers that we gave it. */
	long options = PTRACE_O_EXITKILL | PTRACE_O_TRACEEXEC |
		       PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
		       PTRACE_O_TRACESYSGOOD;

	return (int)ptrace(PTRACE_SEIZE, thread, NULL, options);
}

pid_t tracee_tracer(pid_t thread)
{
	static const char key[] = "TracerPid:";
	FILE *status = open_in_proc(thread, "status");
	pid_t tracer = 0;
	char line[128];

	if (!status)
		return 0;
	while (fgets(line, sizeof(line), status))
		if (!strncmp(line, key, strlen(key)))
			tracer = (pid_t)strtol(line + strlen(key), NULL, 10);
	fclose(status);
	return tracer;
}

static int event_of(int status)
{
	return status >> 16;
}

bool tracee_made_exec(int status)
{
	return event_of(status) == PTRACE_EVENT_EXEC;
}

/* The signal that it was about to get when it stopped, or 0. */
static long signal_of(int status)
{
	if (event_of(status) || WSTOPSIG(status) == SYSCALL_STOP)
		return 0;
	return WSTOPSIG(status);
}

/*
 * Runs it to the next start or end of a system call. It does so even after a
 * SIGSTOP, which the kernel remembers, and acts on later.
 */
static int run_to_syscall_stop(pid_t pid)
{
	long signal = 0;
	int status;

	do {
		if (ptrace(PTRACE_SYSCALL, pid, NULL, signal) ||
		    waitpid(pid, &status, __WALL) < 0)
			return -1;
		if (!WIFSTOPPED(status)) {
			errno = ESRCH;
			return -1;
		}
		signal = signal_of(status);
	} while (WSTOPSIG(status) != SYSCALL_STOP);
	return 0;
}

/* @request is PTRACE_GETREGSET or PTRACE_SETREGSET. */
static int copy_regs(int request, pid_t pid, struct user_regs_struct *regs)
{
	struct iovec buffer = { regs, sizeof(*regs) };

	if (ptrace(request, pid, (long)NT_PRSTATUS, &buffer))
		return -1;
	if (buffer.iov_len == sizeof(*regs))
		return 0;
	/* A 32-bit program has fewer. */
	errno = ENOEXEC;
	return -1;
}

/* While it waits in the filter, a signal would make it fail with EINTR, as no exec may. */
static void restart_interrupted_exec(pid_t thread, int status)
{
	struct user_regs_struct regs;

	if (signal_of(status) && !copy_regs(PTRACE_GETREGSET, thread, &regs) &&
	    arch_restart_exec(&regs))
		copy_regs(PTRACE_SETREGSET, thread, &regs);
}

void tracee_resume(pid_t thread, int status)
{
	/* Job control has stopped it, so it must wait for SIGCONT. */
	if (event_of(status) == PTRACE_EVENT_STOP &&
	    WSTOPSIG(status) != SIGTRAP) {
		ptrace(PTRACE_LISTEN, thread, NULL, NULL);
		return;
	}
	/* One more stop shows whether a SIGSTOP came while it was borrowed. */
	if (tracee_made_exec(status))
		ptrace(PTRACE_INTERRUPT, thread, NULL, NULL);
	restart_interrupted_exec(thread, status);
	ptrace(PTRACE_CONT, thread, NULL, signal_of(status));
}

void tracee_detach(pid_t thread, int status)
{
	restart_interrupted_exec(thread, status);
	ptrace(PTRACE_DETACH, thread, NULL, signal_of(status));
}

static int copy_blocked_signals(int request, pid_t pid, uint64_t *signals)
{
	return (int)ptrace(request, pid, sizeof(*signals), signals);
}

/* The offset of a system call instruction in the vDSO, which we have too; or 0. */
static uint64_t syscall_offset_in_vdso(void)
{
	const char *vdso = (const char *)getauxval(AT_SYSINFO_EHDR), *found;
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)vdso;

	if (!vdso)
		return 0;
	/* It is all one executable mapping, and the section headers come last. */
	found = arch_find_syscall(vdso, header->e_shoff);
	return found ? found - vdso : 0;
}

static int find_syscall_instruction(struct tracee *tracee)
{
	FILE *auxv = open_in_proc(tracee->pid, "auxv");
	uint64_t offset = syscall_offset_in_vdso(), vdso = 0;
	Elf64_auxv_t entry;

	if (!auxv)
		return -1;
	while (!vdso && fread(&entry, sizeof(entry), 1, auxv))
		if (entry.a_type == AT_SYSINFO_EHDR)
			vdso = entry.a_un.a_val;
	fclose(auxv);
	if (!vdso || !offset) {
		errno = ENOEXEC;
		return -1;
	}
	tracee->syscall_address = vdso + offset;
	return 0;
}

int tracee_borrow(struct tracee *tracee, pid_t pid)
{
	uint64_t all_signals = UINT64_MAX;

	tracee->pid = pid;
	/* It is still within execve(), whose result would overwrite a register. */
	if (run_to_syscall_stop(pid) ||
	    copy_regs(PTRACE_GETREGSET, pid, &tracee->regs) ||
	    find_syscall_instruction(tracee) ||
	    copy_blocked_signals(PTRACE_GETSIGMASK, pid,
				 &tracee->blocked_signals))
		return -1;
	return copy_blocked_signals(PTRACE_SETSIGMASK, pid, &all_signals);
}

long tracee_syscall(const struct tracee *tracee, long number,
		    const uint64_t args[NR_SYSCALL_ARGS])
{
	struct user_regs_struct regs = tracee->regs;
	long result;

	arch_prepare_syscall(&regs, tracee->syscall_address, number, args);
	if (copy_regs(PTRACE_SETREGSET, tracee->pid, &regs))
		return -1;
	/* It stops on its way in, and again on its way out. */
	for (int stop = 0; stop < 2; stop++)
		if (run_to_syscall_stop(tracee->pid))
			return -1;
	if (copy_regs(PTRACE_GETREGSET, tracee->pid, &regs))
		return -1;
	result = arch_syscall_result(&regs);
	if (result >= 0 || result < -MAX_ERRNO)
		return result;
	errno = (int)-result;
	return -1;
}

void tracee_restore(struct tracee *tracee)
{
	copy_regs(PTRACE_SETREGSET, tracee->pid, &tracee->regs);
	copy_blocked_signals(PTRACE_SETSIGMASK, tracee->pid,
			     &tracee->blocked_signals);
}
