/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_KPROBES_H
#define TRACE_KPROBES_H

/*
 * Kprobes, which run with preemption off. A perf kretprobe follows only about ten
 * calls at once, so where the kernel has kprobe.multi that is used instead.
 */

#include <bpf/libbpf.h>

#include "trace/kernel.h"

bool kprobes_exist(const struct kernel_features *kernel);

/* Before the program is loaded. */
void kprobe_prepare(const struct kernel_features *kernel,
		    struct bpf_program *program);

/* These return NULL and set errno. */
struct bpf_link *kprobe_attach_entry(const struct kernel_features *kernel,
				     struct bpf_program *program,
				     const char *function);
struct bpf_link *kprobe_attach_return(const struct kernel_features *kernel,
				      struct bpf_program *program,
				      const char *function,
				      const struct bpf_link *entry);

/* How many calls the link had no room to follow. Kernels before 6.7 say 0. */
uint64_t kprobe_missed(const struct kernel_features *kernel,
		       const struct bpf_link *link);

#endif
