/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_ENGINE_HOOKS_H
#define KMOD_ENGINE_HOOKS_H

/*
 * A carried engine tells BPF of its calls through tracepoints; see hook_keys.h.
 * Attaching to those is nearly free, while each fentry program or kprobe has the
 * kernel go through all its functions. Until then a call costs one no-op more.
 */

#include <linux/tracepoint-defs.h>

#include "kmod/engine/this_engine.h"
#include "kmod/hook_keys.h"

void ms_hook_store_begin(unsigned long sp, unsigned int what,
			 const void *wr_mas, unsigned long zero,
			 unsigned long zero_too);
void ms_hook_store_end(unsigned long sp, unsigned int what, unsigned long zero);
void ms_hook_iova_begin(unsigned long sp, unsigned int what, const void *domain,
			unsigned long size, unsigned long limit);
void ms_hook_iova_end(unsigned long sp, unsigned int what,
		      unsigned long result);

/* Calls an empty function between each pair of hooks. */
void ms_hook_nothing(void);

#if defined(MS_CARRIED) && !defined(MS_CHECKED)
/* Through these, MS_OWN() is expanded before the name is pasted. */
#define MS_DECLARE_HOOK(name) DECLARE_TRACEPOINT(name)
#define MS_IS_ENABLED(name) tracepoint_enabled(name)

MS_DECLARE_HOOK(MS_OWN(store_end));
MS_DECLARE_HOOK(MS_OWN(iova_end));
#define ms_is_hooked(kind) MS_IS_ENABLED(MS_OWN(kind##_end))
#else
#define ms_is_hooked(kind) false
#endif

/* The barrier keeps the last call from becoming a jump, which would hide its caller. */
#define MS_BETWEEN_HOOKS(kind, what, call, object, size, limit)             \
	({                                                                  \
		typeof(call) result_;                                       \
                                                                            \
		ms_hook_##kind##_begin(current_stack_pointer, what, object, \
				       size, limit);                        \
		result_ = (call);                                           \
		ms_hook_##kind##_end(current_stack_pointer, what,           \
				     (unsigned long)result_);               \
		barrier();                                                  \
		result_;                                                    \
	})

/* Defines hooked_@name(), by which all callers are to call an allocator's @function. */
#define MS_HOOKED_ALLOC(result_type, name, domain_type, what, function)       \
	static noinline notrace result_type ms_hook_##name(                   \
		domain_type *domain, unsigned long size, unsigned long limit, \
		bool flag)                                                    \
	{                                                                     \
		return MS_BETWEEN_HOOKS(iova,                                 \
					(what) | flag << MS_WHAT_FLAG_SHIFT,  \
					function(domain, size, limit, flag),  \
					domain, size, limit);                 \
	}                                                                     \
	static __always_inline result_type hooked_##name(domain_type *domain, \
							 unsigned long size,  \
							 unsigned long limit, \
							 bool flag)           \
	{                                                                     \
		return ms_is_hooked(iova) ?                                   \
			       ms_hook_##name(domain, size, limit, flag) :    \
			       function(domain, size, limit, flag);           \
	}

/* The same for a @function that frees, and returns whether that was deferred. */
#define MS_HOOKED_FREE(name, domain_type, allocator, function)                 \
	static noinline notrace bool ms_hook_##name(domain_type *domain,       \
						    unsigned long pfn)         \
	{                                                                      \
		return MS_BETWEEN_HOOKS(iova,                                  \
					MS_IOVA_WHAT(allocator, MS_CALL_FREE), \
					function(domain, pfn), domain, pfn,    \
					0);                                    \
	}                                                                      \
	static __always_inline bool hooked_##name(domain_type *domain,         \
						  unsigned long pfn)           \
	{                                                                      \
		return ms_is_hooked(iova) ? ms_hook_##name(domain, pfn) :      \
					    function(domain, pfn);             \
	}

#endif
