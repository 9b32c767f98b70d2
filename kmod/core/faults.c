// SPDX-License-Identifier: GPL-2.0-only
/*
 * A carried engine asks ms_should_fail() itself. The running kernel's tree cannot,
 * so kprobes make its calls to the slab allocator return failure, as the kernel's
 * own fail_function does.
 */

#include <linux/array_size.h>
#include <linux/container_of.h>
#include <linux/export.h>
#include <linux/gfp.h>
#include <linux/kprobes.h>
#include <linux/local_lock.h>
#include <linux/maple_tree.h>
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "kmod/arch/arch.h"
#include "kmod/faults.h"
#include "kmod/job.h"

DEFINE_STATIC_KEY_FALSE(ms_faults_armed);
EXPORT_SYMBOL_GPL(ms_faults_armed);

/* Set between ms_faults_begin() and ms_faults_end(). */
static DEFINE_PER_CPU(struct ms_faults *, current_faults);
/* Turns interrupts off, except on PREEMPT_RT, where an allocator's own locks may sleep. */
static DEFINE_PER_CPU(local_lock_t, faults_lock) = INIT_LOCAL_LOCK(faults_lock);

/* The slab functions that allocate nodes. Each takes the cache and then the GFP flags. */
static struct hook {
	const char *function;
	long failure; /* what it returns when it fails */
	bool required; /* every kernel has it */
	struct kprobe probe;
} hooks[] = {
	{ "kmem_cache_alloc_noprof", .required = true },
	{ "kmem_cache_alloc_bulk_noprof" },
	/* Only on kernels with sheaves */
	{ "kmem_cache_prefill_sheaf" },
	{ "kmem_cache_refill_sheaf", -ENOMEM },
};

bool ms_fault_decide(gfp_t gfp)
{
	struct ms_faults *faults = this_cpu_read(current_faults);
	bool fail;

	if (!faults || faults->task != current || in_nmi())
		return false;
	fail = ms_random(&faults->random, 100) < faults->percent;
	faults->tried++;
	faults->failed += fail;
	faults->blocking += gfpflags_allow_blocking(gfp);
	/* One that may block always fails, as it would sleep with interrupts off. */
	return fail || gfpflags_allow_blocking(gfp);
}
EXPORT_SYMBOL_GPL(ms_fault_decide);

unsigned long ms_faults_begin(struct ms_faults *faults)
{
	unsigned long flags;

	local_lock_irqsave(&faults_lock, flags);
	faults->task = current;
	this_cpu_write(current_faults, faults);
	return flags;
}
EXPORT_SYMBOL_GPL(ms_faults_begin);

void ms_faults_end(unsigned long flags)
{
	this_cpu_write(current_faults, NULL);
	local_unlock_irqrestore(&faults_lock, flags);
}
EXPORT_SYMBOL_GPL(ms_faults_end);

static notrace MS_PROBED long return_argument(long value)
{
	return value;
}

static int fail_node_allocation(struct kprobe *probe, struct pt_regs *regs)
{
	struct kmem_cache *cache = (void *)regs_get_kernel_argument(regs, 0);

	if (kmem_cache_size(cache) != sizeof(struct maple_node) ||
	    !ms_fault_decide((__force gfp_t)regs_get_kernel_argument(regs, 1)))
		return 0;
	/* Runs return_argument(failure) in place of the probed function. */
	ms_arch_set_first_argument(
		regs, container_of(probe, struct hook, probe)->failure);
	instruction_pointer_set(regs, (unsigned long)return_argument);
	return 1;
}

/* A kprobe may change the instruction pointer only if it has a post-handler. */
static void empty_post_handler(struct kprobe *probe, struct pt_regs *regs,
			       unsigned long flags)
{
}

/* unregister_kprobe() ignores a probe that is not registered. */
static void remove_hooks(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++)
		unregister_kprobe(&hooks[i].probe);
}

int ms_faults_arm(const struct ms_engine *engine)
{
	if (engine->carried) {
		static_branch_enable(&ms_faults_armed);
		return 0;
	}
	for (struct hook *hook = hooks; hook < hooks + ARRAY_SIZE(hooks);
	     hook++) {
		int error;

		hook->probe =
			(struct kprobe){ .symbol_name = hook->function,
					 .pre_handler = fail_node_allocation,
					 .post_handler = empty_post_handler };
		error = register_kprobe(&hook->probe);
		if (error && (error != -ENOENT || hook->required)) {
			remove_hooks();
			return error;
		}
	}
	return 0;
}
EXPORT_SYMBOL_GPL(ms_faults_arm);

void ms_faults_disarm(const struct ms_engine *engine)
{
	if (engine->carried)
		static_branch_disable(&ms_faults_armed);
	else
		remove_hooks();
}
EXPORT_SYMBOL_GPL(ms_faults_disarm);
