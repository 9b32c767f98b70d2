/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_TRACEE_H
#define PROCESS_TRACEE_H

/*
 * Has another process make system calls between its exec and its first
 * instruction, by ptrace. Its memory is never written: that would give its text
 * private pages, which make each of its forks dearer.
 *
 * Functions that fail return -1 with errno, which is ESRCH if it was killed.
 */

#include <sys/types.h>

#include "process/arch/arch.h"

struct tracee {
	pid_t pid;
	uint64_t syscall_address; /* of an instruction in its vDSO */
	/* What it starts with */
	struct user_regs_struct regs;
	uint64_t blocked_signals;
};

/* It runs on, and stops at an exec, a fork or a signal. So do its children. */
int tracee_attach(pid_t thread);
/* The process that traces @thread, or 0. */
pid_t tracee_tracer(pid_t thread);

/* These take the status of a stop. If that is for a signal, the thread then gets it. */
bool tracee_made_exec(int status);
void tracee_resume(pid_t thread, int status);
void tracee_detach(pid_t thread, int status);

/* For one that has made an exec. ENOEXEC means that it is not 64-bit, or has no vDSO. */
int tracee_borrow(struct tracee *tracee, pid_t pid);
long tracee_syscall(const struct tracee *tracee, long number,
		    const uint64_t args[NR_SYSCALL_ARGS]);
/* Leaves it as it was before tracee_borrow(), and still stopped. */
void tracee_restore(struct tracee *tracee);

#endif
