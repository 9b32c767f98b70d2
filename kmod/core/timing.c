// SPDX-License-Identifier: GPL-2.0-only
/*
 * The "module" timing source. A module may put a kretprobe on a notrace
 * function, and a tracepoint fired from its handler reaches BPF.
 */

#include <linux/array_size.h>
#include <linux/cleanup.h>
#include <linux/cpumask.h>
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/minmax.h>
#include <linux/mutex.h>
#include <linux/ptrace.h>
#include <linux/timekeeping.h>
#include <asm/nops.h>
#include <asm/text-patching.h>

#include "kmod/core/core.h"
#include "kmod/engine/glue.h"

#define CREATE_TRACE_POINTS
#include "kmod/core/events.h"

#define IDLE_CALLS 200
#define OPTIMISER_WAIT_MS 2000

struct store {
	u64 start;
	unsigned long tree, first, last;
	unsigned int path, flags;
};

static DEFINE_MUTEX(timing_lock);
static unsigned int users;
static struct kretprobe stores, idle;

/*
 * The kernel turns a probe's trap into a jump where it can, which changes its
 * cost. It cannot in the second of these, which branches into its first bytes.
 */
static notrace MS_PROBED void idle_by_jump(void)
{
	asm volatile(_ASM_BYTES(BYTES_NOP5));
}

static notrace MS_PROBED void idle_by_trap(void)
{
	asm volatile("nop; 1: test %%rsp, %%rsp; jz 1b" : : : "cc");
}

static int on_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct store *store = (void *)instance->data;

	*store = (struct store){};
	/* The idle functions share this handler, for its cost, but take no argument. */
	if (get_kretprobe(instance) == &stores) {
		struct ma_wr_state *wr_mas =
			(void *)regs_get_kernel_argument(regs, 0);
		struct ma_state *mas = wr_mas->mas;

		store->tree = (unsigned long)mas->tree;
		store->flags = mas->tree->ma_flags;
		store->first = mas->index;
		store->last = mas->last;
		store->path = ms_path_of(mas->store_type);
	}
	store->start = ms_now();
	return 0;
}

static int on_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	u64 now = ms_now();
	struct store *store = (void *)instance->data;

	trace_maplescope_store(now - store->start, store->path, store->tree,
			       store->flags, store->first, store->last);
	return 0;
}

static int attach(struct kretprobe *probe, const char *symbol, void *address)
{
	*probe = (struct kretprobe){
		.kp = { .symbol_name = symbol, .addr = address },
		.entry_handler = on_entry,
		.handler = on_return,
		.data_size = sizeof(struct store),
		/* Each task that is preempted in a store holds one. */
		.maxactive = max(4096U, 8 * num_possible_cpus()),
	};
	return register_kretprobe(probe);
}

static bool is_jump(const struct kretprobe *probe)
{
	return READ_ONCE(*probe->kp.addr) == JMP32_INSN_OPCODE;
}

static int attach_idle(void)
{
	int error = attach(&idle, NULL, idle_by_jump);

	if (error)
		return error;
	/* The optimiser works in batches, and this probe was queued last. */
	for (int ms = 0; ms < OPTIMISER_WAIT_MS && !is_jump(&idle); ms += 10)
		msleep(10);
	for (int ms = 0; ms < 50 && is_jump(&idle) && !is_jump(&stores);
	     ms += 10)
		msleep(10);
	if (is_jump(&idle) == is_jump(&stores))
		return 0;
	unregister_kretprobe(&idle);
	return attach(&idle, NULL, idle_by_trap);
}

int ms_timing_get(void)
{
	int error;

	guard(mutex)(&timing_lock);
	if (!users) {
		error = attach(&stores, "mas_wr_store_entry", NULL);
		if (error)
			return error;
		error = attach_idle();
		if (error) {
			unregister_kretprobe(&stores);
			return error;
		}
	}
	users++;
	return 0;
}

void ms_timing_put(void)
{
	struct kretprobe *both[] = { &stores, &idle };

	guard(mutex)(&timing_lock);
	if (!--users)
		unregister_kretprobes(both, ARRAY_SIZE(both));
}

/* Only one of the two is probed. */
void ms_time_nothing(void)
{
	for (int i = 0; i < IDLE_CALLS; i++) {
		idle_by_jump();
		idle_by_trap();
	}
}

u64 ms_timing_missed(void)
{
	guard(mutex)(&timing_lock);
	return users ? stores.nmissed + stores.kp.nmissed : 0;
}
