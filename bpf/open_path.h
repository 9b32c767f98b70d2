/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BPF_OPEN_PATH_H
#define BPF_OPEN_PATH_H

/*
 * Some paths have a tracepoint event before their work, and none after it. The
 * tracepoint programs note which of them a CPU last opened, for the profile.
 */

#include "bpf/base.h"

/* The path's tally, or 0. The profile's programs are given the tracepoints' map. */
PER_CPU_ARRAY(open_paths, struct counter, 1);

static __always_inline struct counter *this_cpu_open_path(void)
{
	return config.sample_ns ? this_cpu_element(&open_paths, 0) : NULL;
}

static __always_inline void set_open_path(__u32 tally)
{
	struct counter *open_path = this_cpu_open_path();

	if (open_path)
		open_path->value = tally;
}

#endif
