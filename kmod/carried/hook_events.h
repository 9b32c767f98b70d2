/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM maplescope

#if !defined(KMOD_CARRIED_HOOK_EVENTS_H) || defined(TRACE_HEADER_MULTI_READ)
#define KMOD_CARRIED_HOOK_EVENTS_H

#include <linux/tracepoint.h>

/* clang-format off */
#define MS_BEGIN_PROTO TP_PROTO(unsigned long sp, unsigned int what, \
		const void *object, unsigned long size, unsigned long limit)
#define MS_END_PROTO TP_PROTO(unsigned long sp, unsigned int what, \
		unsigned long result)

/* See hook_keys.h. Only BPF gets the addresses. */
#define MS_HOOK_EVENT(name, proto, args)				\
	TRACE_EVENT(name, PARAMS(proto), PARAMS(args),			\
		TP_STRUCT__entry(__field(unsigned int, what)),		\
		TP_fast_assign(__entry->what = what;),			\
		TP_printk("what=%u", __entry->what))

MS_HOOK_EVENT(MS_OWN(store_begin), MS_BEGIN_PROTO, TP_ARGS(sp, what, object, size, limit));
MS_HOOK_EVENT(MS_OWN(store_end), MS_END_PROTO, TP_ARGS(sp, what, result));
MS_HOOK_EVENT(MS_OWN(iova_begin), MS_BEGIN_PROTO, TP_ARGS(sp, what, object, size, limit));
MS_HOOK_EVENT(MS_OWN(iova_end), MS_END_PROTO, TP_ARGS(sp, what, result));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH kmod/carried
#define TRACE_INCLUDE_FILE hook_events
#include <trace/define_trace.h>
