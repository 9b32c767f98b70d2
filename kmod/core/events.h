/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM maplescope

#if !defined(KMOD_CORE_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define KMOD_CORE_EVENTS_H

#include <linux/tracepoint.h>

/* clang-format off */
/* A store to the running kernel's maple tree has ended. @path is an enum path_kind. */
TRACE_EVENT(maplescope_store,
	TP_PROTO(u64 ns, unsigned int path, unsigned long tree,
		 unsigned int flags, unsigned long first, unsigned long last),
	TP_ARGS(ns, path, tree, flags, first, last),
	TP_STRUCT__entry(__field(u64, ns) __field(unsigned int, path)),
	TP_fast_assign(__entry->ns = ns; __entry->path = path;),
	TP_printk("path=%u ns=%llu", __entry->path, __entry->ns)
);

/* A step in the life of a workload's tree; see hook_keys.h. */
TRACE_EVENT(maplescope_job_tree,
	TP_PROTO(unsigned int step, const void *tree, unsigned int flags,
		 unsigned long first, unsigned long last, unsigned int path),
	TP_ARGS(step, tree, flags, first, last, path),
	TP_STRUCT__entry(__field(unsigned int, step) __field(unsigned int, path)),
	TP_fast_assign(__entry->step = step; __entry->path = path;),
	TP_printk("step=%u path=%u", __entry->step, __entry->path)
);

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH kmod/core
#define TRACE_INCLUDE_FILE events
#include <trace/define_trace.h>
