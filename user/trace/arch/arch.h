/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_ARCH_ARCH_H
#define TRACE_ARCH_ARCH_H

/* What tracing needs to know of the CPU. Each architecture has one file here. */

#include "base/base.h"

struct arch {
	unsigned int call_size; /* of a call instruction, in bytes */
	unsigned int nr_debug_registers;
	unsigned int breakpoint_length; /* bp_len of a breakpoint on code */
	uint64_t first_kernel_address;
	uint64_t some_kernel_address; /* on which a breakpoint may be set */
	const char *syscall_prefix; /* of a system call's kernel function */
	/* Globs for the functions by which interrupts enter. It ends with NULL. */
	const char *const *interrupt_entries;
	/* Likewise, the names of those that handle breakpoints and kprobes' traps. */
	const char *const *trap_handlers;
	/* And of the code that saves the registers for a probe. */
	const char *const *trampolines;
	const char *cpu_model_key; /* in /proc/cpuinfo */
	unsigned int instructions_per_turn; /* of arch_spin() */
};

extern const struct arch arch;

/* Whether QEMU is emulating this CPU in software. */
bool arch_is_emulated(void);

/* Runs a loop that takes an emulator far more than a nanosecond per instruction. */
void arch_spin(uint64_t turns);

#endif
