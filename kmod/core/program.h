/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_CORE_PROGRAM_H
#define KMOD_CORE_PROGRAM_H

/* The BPF program that the module runs for each store, with no tracepoint between. */

#include <linux/filter.h>
#include <linux/rcupdate.h>

/* Its context: the arguments of maplescope_store, as a raw program sees them. */
struct ms_store_args {
	u64 ns, path, tree, flags, first, last;
};

extern struct bpf_prog __rcu *ms_program;
/* Where bpf_get_attach_cookie() finds its 0. */
extern struct bpf_trace_run_ctx ms_program_context;
/* Runs that were skipped, because the program was already running on that CPU. */
extern atomic64_t ms_program_misses;

int ms_program_set(const struct file *owner, int fd);
/* Does nothing unless the program is @owner's. */
void ms_program_clear(const struct file *owner);

/* bpf_prog_run(), out of line. Recorders take a bpf_* frame for part of the probe. */
void bpf_run_out_of_line(const struct bpf_prog *prog, const void *args);

static __always_inline void ms_program_call(const struct bpf_prog *prog,
					    const void *args)
{
	/* Preemption is off, which holds off RCU, but the helpers also ask lockdep. */
	if (IS_ENABLED(CONFIG_DEBUG_LOCK_ALLOC) ||
	    static_branch_unlikely(&bpf_stats_enabled_key))
		bpf_run_out_of_line(prog, args);
	else
		bpf_dispatcher_nop_func(args, prog->insnsi, prog->bpf_func);
}

/*
 * Keeps the promises that bpf_trace_run6() makes to a raw tracepoint program. Call
 * it with preemption off. @args must be on the stack: the program finds the probed
 * call around the store by that address.
 */
static __always_inline void ms_program_run(const struct ms_store_args *args)
{
	const struct bpf_prog *prog = rcu_dereference_sched(ms_program);
	int __percpu *active;

	if (unlikely(!prog))
		return;
	/* Newer kernels declare this int as four bytes. */
	active = (int __percpu *)prog->active;
	if (likely(this_cpu_inc_return(*active) == 1)) {
		struct bpf_run_ctx *outer =
			bpf_set_run_ctx(&ms_program_context.run_ctx);

		ms_program_call(prog, args);
		bpf_reset_run_ctx(outer);
	} else {
		atomic64_inc(&ms_program_misses);
	}
	this_cpu_dec(*active);
}

#endif
