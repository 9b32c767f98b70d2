/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_KPROBES_H
#define TRACE_PROBE_KPROBES_H

/* Kprobes, which run with preemption off. */

#include <bpf/libbpf.h>

#include "trace/kernel.h"

/* Each task that is preempted in a call keeps that call in progress. */
enum kprobe_kind {
	/* Perf events, which follow about ten calls at once. */
	KPROBE_PERF,
	/* kprobe.multi, which from 6.14 on follows any number. */
	KPROBE_MULTI,
	/*
	 * Before that, kprobe.multi for the return only. The kernel goes through
	 * all such links at each probed call, newest first, and perf kprobes count
	 * as one. That one is the oldest, so the rest fall outside the timed part.
	 */
	KPROBE_MULTI_RETURN,
};

enum kprobe_kind kprobe_choose(const struct kernel_features *kernel,
			       bool preemptible);

bool kprobes_exist(enum kprobe_kind kind);

/* Before the program is loaded. */
void kprobe_prepare(enum kprobe_kind kind, struct bpf_program *program,
		    bool at_return);

/* These return NULL and set errno. */
struct bpf_link *kprobe_attach_multi(struct bpf_program *program,
				     struct bpf_kprobe_multi_opts *options);
struct bpf_link *kprobe_attach_entry(enum kprobe_kind kind,
				     struct bpf_program *program,
				     const char *function);
struct bpf_link *kprobe_attach_return(enum kprobe_kind kind,
				      struct bpf_program *program,
				      const char *function,
				      const struct bpf_link *entry);

/* How many calls a link missed, or had no room to follow. Kernels before 6.7 say 0. */
uint64_t kprobe_missed(enum kprobe_kind kind, const struct bpf_link *link,
		       bool at_return);

#endif
