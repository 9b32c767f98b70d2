// SPDX-License-Identifier: GPL-2.0-only
#include <asm/ptrace.h>
#include <elf.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/phrase.h"
#include "bpf/arch/aarch64.h"
#include "trace/arch/arch.h"

#define BREAKPOINT_COUNT_MASK 0xff

/* The fields of MIDR_EL1, which says who made the CPU. */
#define IMPLEMENTER(midr) ((unsigned int)((midr) >> 24 & 0xff))
#define PART(midr) ((unsigned int)((midr) >> 4 & 0xfff))
#define IMPLEMENTER_SOFTWARE 0
#define PART_QEMU 'Q'
#define QEMU_COUNTER_HZ 62500000

/* The kernel answers for the registers that a process may not read. */
#define READ_SYSTEM_REGISTER(name)                             \
	({                                                     \
		uint64_t value_;                               \
                                                               \
		asm volatile("mrs %0, " #name : "=r"(value_)); \
		value_;                                        \
	})

static const char *const interrupt_entries[] = { "do_interrupt_handler",
						 "call_on_irq_stack",
						 "gic_handle_irq", NULL };

/* From 6.17 on, each kind of debug exception has its own. */
static const char *const trap_handlers[] = { "el1_dbg", "el1_breakpt",
					     "el1_softstp", "el1_brk64", NULL };
static const char *const trap_frames[] = {
	"el1h_64_sync*", "el1_dbg",	     "*el1_brk64", "do_debug_exception",
	"brk_handler",	 "call_*break_hook", NULL
};
static const char *const trampolines[] = { "__kretprobe_trampoline",
					   "return_to_handler", "ftrace_caller",
					   NULL };

const struct arch arch = {
	.call_size = 4,
	.breakpoint_length = 4,
	.first_kernel_address = 0xff00000000000000ULL,
	.some_kernel_address = -(16ULL << 20),
	.has_kernel_breakpoints_per_thread = false,
	/* Only a kernel that is booted with irqchip.gicv3_pseudo_nmi=1 has such. */
	.cycles_raise_nmi = false,
	.syscall_prefix = "__arm64_sys_",
	.interrupt_entries = interrupt_entries,
	.trap_handlers = trap_handlers,
	.trap_frames = trap_frames,
	.trampolines = trampolines,
	.instructions_per_turn = 3,
};

/* The kernel tells only a debugger, and only about a process that it has stopped. */
static unsigned int ask_for_breakpoint_count(void)
{
	struct user_hwdebug_state state = {};
	struct iovec buffer = { &state, sizeof(state.dbg_info) };
	/* Unlike fork(), this makes a child that sends no SIGCHLD when it ends. */
	pid_t child = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);

	if (!child)
		for (;;)
			pause();
	if (child < 0)
		return 0;
	if (!ptrace(PTRACE_SEIZE, child, NULL, PTRACE_O_EXITKILL) &&
	    !ptrace(PTRACE_INTERRUPT, child, NULL, NULL) &&
	    waitpid(child, NULL, __WALL) == child)
		ptrace(PTRACE_GETREGSET, child, (long)NT_ARM_HW_BREAK, &buffer);
	kill(child, SIGKILL);
	waitpid(child, NULL, __WALL);
	return state.dbg_info & BREAKPOINT_COUNT_MASK;
}

/* Where ptrace is forbidden, the kernel's refusal of one too many sets the limit. */
unsigned int arch_count_breakpoints(void)
{
	static unsigned int count;

	if (!count)
		count = ask_for_breakpoint_count() ?: MOST_BREAKPOINTS;
	return count;
}

/* /proc/cpuinfo has no name for it either. */
const char *arch_cpu_model(void)
{
	uint64_t midr = READ_SYSTEM_REGISTER(midr_el1);

	return phrase("implementer 0x%02x, part 0x%03x", IMPLEMENTER(midr),
		      PART(midr));
}

/* QEMU's own CPU says that it is software. Its copies of real ones share an odd counter. */
bool arch_is_emulated(void)
{
	uint64_t midr = READ_SYSTEM_REGISTER(midr_el1);

	return (IMPLEMENTER(midr) == IMPLEMENTER_SOFTWARE &&
		PART(midr) == PART_QEMU) ||
	       READ_SYSTEM_REGISTER(cntfrq_el0) == QEMU_COUNTER_HZ;
}

/* An emulator takes many nanoseconds to read the counter. */
void arch_spin(uint64_t turns)
{
	uint64_t unused;

	asm volatile("1: mrs %1, cntvct_el0; subs %0, %0, 1; b.ne 1b"
		     : "+r"(turns), "=&r"(unused)
		     :
		     : "cc");
}
