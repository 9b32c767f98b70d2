/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SOURCE_FUNCTION_H
#define TRACE_SOURCE_FUNCTION_H

/*
 * The sources for an operation that is one traceable kernel function, called by
 * the target's tasks. The row has one tree, and UNKNOWN_PATH among its paths.
 */

#include "trace/probe/calls.h"

/*
 * Defines @name_sources for the row, from bpf/@name.bpf.c, which uses
 * bpf/function.h. Include "@name.skel.h" first. Kprobes cost more than fentry, but
 * no task is preempted inside one.
 */
#define FUNCTION_SOURCES(name, doctor_title)                               \
	static int open_##name(struct probe *probe, struct error *err)     \
	{                                                                  \
		struct name##_bpf *skel = CALLS_OPEN(                      \
			probe, name, function_nr_tallies(probe->op), err); \
                                                                           \
		if (!skel)                                                 \
			return -1;                                         \
		probe->object.cgroup_map = skel->maps.cgroup;              \
		calls_add_site(probe, PROGRAMS_OF(skel, function),         \
			       probe->plan->function);                     \
		return 0;                                                  \
	}                                                                  \
                                                                           \
	static const struct op_sources name##_sources = {                  \
		.title = (doctor_title),                                   \
		.in_kernel = SOURCES(&function_fentry_source,              \
				     &function_kprobe_source),             \
		.if_preemptible = SOURCES(&function_kprobe_source,         \
					  &function_fentry_source),        \
		.open_function = open_##name,                              \
	}

unsigned int function_nr_tallies(const struct operation *op);

#endif
