/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SOURCE_FUNCTION_H
#define TRACE_SOURCE_FUNCTION_H

/*
 * The sources for an operation that is one traceable kernel function, called by
 * the target's tasks. The row has one tree, and UNKNOWN_PATH as its last path.
 */

#include "trace/probe/calls.h"

/* In an open_function step: opens bpf/@name.bpf.c, and returns its skeleton or NULL. */
#define FUNCTION_OPEN(probe, name, err)                                      \
	({                                                                   \
		struct name##_bpf *function_ = CALLS_OPEN(                   \
			probe, name, function_nr_tallies((probe)->op), err); \
                                                                             \
		if (function_)                                               \
			(probe)->object.cgroup_map = function_->maps.cgroup; \
		function_;                                                   \
	})

/* Members of a struct op_sources. Kprobes cost more, but no task is preempted inside one. */
#define FUNCTION_SOURCE_LISTS                                              \
	.in_kernel =                                                       \
		SOURCES(&function_fentry_source, &function_kprobe_source), \
	.if_preemptible =                                                  \
		SOURCES(&function_kprobe_source, &function_fentry_source)

/*
 * Defines @name_sources for the row, from bpf/@name.bpf.c, which uses
 * bpf/function.h. Include "@name.skel.h" first.
 */
#define FUNCTION_SOURCES(name, doctor_title)                               \
	static int open_##name(struct probe *probe, struct error *err)     \
	{                                                                  \
		struct name##_bpf *skel = FUNCTION_OPEN(probe, name, err); \
                                                                           \
		if (!skel)                                                 \
			return -1;                                         \
		calls_add_site(probe, PROGRAMS_OF(skel, function),         \
			       probe->plan->function);                     \
		return 0;                                                  \
	}                                                                  \
                                                                           \
	static const struct op_sources name##_sources = {                  \
		.title = (doctor_title),                                   \
		FUNCTION_SOURCE_LISTS,                                     \
		.open_function = open_##name,                              \
	}

unsigned int function_nr_tallies(const struct operation *op);

#endif
