/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_ARCH_ARCH_H
#define TRACE_ARCH_ARCH_H

/* What tracing needs to know of the CPU. Each architecture has one file here. */

#include "base/base.h"

struct arch {
	unsigned int call_size; /* of a call instruction, in bytes */
	unsigned int breakpoint_length; /* bp_len of a breakpoint on code */
	uint64_t first_kernel_address;
	uint64_t some_kernel_address; /* on which a breakpoint may be set */
	bool has_kernel_breakpoints_per_thread; /* and not only per CPU */
	bool cycles_raise_nmi; /* so samples are taken with interrupts off too */
	const char *syscall_prefix; /* of a system call's kernel function */
	/* Globs for the functions by which interrupts enter. It ends with NULL. */
	const char *const *interrupt_entries;
	/* Likewise, the names of those that handle breakpoints and kprobes' traps. */
	const char *const *trap_handlers;
	/* Globs for all the frames between a kprobe's trap and its handler. */
	const char *const *trap_frames;
	/* And the names of the code that saves the registers for a probe. */
	const char *const *trampolines;
	unsigned int instructions_per_turn; /* of arch_spin() */
};

extern const struct arch arch;

/* How many breakpoints on code this CPU has. */
unsigned int arch_count_breakpoints(void);

/* A phrase. */
const char *arch_cpu_model(void);

/* Whether QEMU is emulating this CPU in software. */
bool arch_is_emulated(void);

/* Runs a loop that takes an emulator far more than a nanosecond per instruction. */
void arch_spin(uint64_t turns);

#endif
