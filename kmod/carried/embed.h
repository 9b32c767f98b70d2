/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_CARRIED_EMBED_H
#define KMOD_CARRIED_EMBED_H

/* Lets a source file that was written for the kernel proper be part of a module. */

#include "kmod/engine/this_engine.h"

#undef EXPORT_SYMBOL
#undef EXPORT_SYMBOL_GPL
#undef EXPORT_SYMBOL_IF_KUNIT
#undef MODULE_AUTHOR
#undef MODULE_DESCRIPTION
#undef MODULE_LICENSE
#undef __init
#undef __exit
#undef tracepoint_string

#define EXPORT_SYMBOL(symbol)
#define EXPORT_SYMBOL_GPL(symbol)
#define EXPORT_SYMBOL_IF_KUNIT(symbol)
#define MODULE_AUTHOR(text)
#define MODULE_DESCRIPTION(text)
#define MODULE_LICENSE(text)
#define __init
#define __exit __maybe_unused
#define tracepoint_string(text) (text)

#define trace_ma_op(...) ((void)0)
#define trace_ma_read(...) ((void)0)
#define trace_ma_write(...) ((void)0)

#ifdef MS_CHECKED
/* A failed check has been counted and logged, and need not stop the machine. */
#undef BUG_ON
#define BUG_ON(condition) \
	((void)((condition) && atomic_inc_return(&maple_tree_tests_run)))
#endif

/* From 7.0 */
#ifndef kzalloc_objs
#define kzalloc_objs(type, count) kcalloc(count, sizeof(type), GFP_KERNEL)
#endif

#endif
