// SPDX-License-Identifier: GPL-2.0-only
/* Holds the BPF program that receives the stores, for the file that set it. */

#include <linux/bpf.h>
#include <linux/cleanup.h>
#include <linux/mutex.h>

#include "kmod/core/program.h"

static DEFINE_MUTEX(program_lock);
static const struct file *program_owner;
struct bpf_prog __rcu *ms_program __read_mostly;
struct bpf_trace_run_ctx ms_program_context;
atomic64_t ms_program_misses;

static int publish(const struct file *owner, struct bpf_prog *prog)
{
	/* The kernel would refuse to attach these to the tracepoint. */
	if (prog->sleepable ||
	    prog->aux->max_ctx_offset > sizeof(struct ms_store_args))
		return -EINVAL;
	guard(mutex)(&program_lock);
	if (program_owner)
		return -EBUSY;
	program_owner = owner;
	rcu_assign_pointer(ms_program, prog);
	return 0;
}

int ms_program_set(const struct file *owner, int fd)
{
	struct bpf_prog *prog =
		bpf_prog_get_type(fd, BPF_PROG_TYPE_RAW_TRACEPOINT);
	int error;

	if (IS_ERR(prog))
		return PTR_ERR(prog);
	error = publish(owner, prog);
	if (error)
		bpf_prog_put(prog);
	return error;
}

void ms_program_clear(const struct file *owner)
{
	struct bpf_prog *prog;

	guard(mutex)(&program_lock);
	if (program_owner != owner)
		return;
	program_owner = NULL;
	prog = rcu_replace_pointer(ms_program, NULL,
				   lockdep_is_held(&program_lock));
	synchronize_rcu();
	bpf_prog_put(prog);
}

void bpf_run_out_of_line(const struct bpf_prog *prog, const void *args)
{
	guard(rcu)();
	bpf_prog_run(prog, args);
}
