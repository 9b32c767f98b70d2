// SPDX-License-Identifier: GPL-2.0-only
#include <cpuid.h>
#include <stdio.h>
#include <string.h>

#include "base/phrase.h"
#include "bpf/arch/x86_64.h"
#include "trace/arch/arch.h"

#define CPUID_HYPERVISOR_NAME 0x40000000

static const char *const interrupt_entries[] = { "*common_interrupt",
						 "*sysvec_*", NULL };

static const char *const trap_handlers[] = { "exc_debug", "exc_int3", NULL };
/* A return kprobe needs no trap here. */
static const char *const trap_frames[] = { NULL };
static const char *const trampolines[] = { "arch_rethook_trampoline",
					   "return_to_handler", NULL };

const struct arch arch = {
	.call_size = 5,
	.breakpoint_length = sizeof(long),
	.first_kernel_address = 0xff00000000000000ULL,
	.some_kernel_address = -(16ULL << 20),
	.has_kernel_breakpoints_per_thread = true,
	.cycles_raise_nmi = true,
	.syscall_prefix = "__x64_sys_",
	.interrupt_entries = interrupt_entries,
	.trap_handlers = trap_handlers,
	.trap_frames = trap_frames,
	.trampolines = trampolines,
	.instructions_per_turn = 4,
};

unsigned int arch_count_breakpoints(void)
{
	return MOST_BREAKPOINTS;
}

const char *arch_cpu_model(void)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	char line[256], model[128] = "unknown";

	while (file && fgets(line, sizeof(line), file))
		if (sscanf(line, "model name : %127[^\n]", model) == 1)
			break;
	if (file)
		fclose(file);
	return phrase("%s", model);
}

bool arch_is_emulated(void)
{
	unsigned int leaves, name[3];

	__cpuid(CPUID_HYPERVISOR_NAME, leaves, name[0], name[1], name[2]);
	return !memcmp(name, "TCGTCGTCGTCG", sizeof(name));
}

/* An emulator takes many nanoseconds over cpuid, and only about one over an add. */
void arch_spin(uint64_t turns)
{
	asm volatile("1: xor %%eax, %%eax; cpuid; dec %0; jnz 1b"
		     : "+r"(turns)
		     :
		     : "rax", "rbx", "rcx", "rdx", "cc");
}
