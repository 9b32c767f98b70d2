/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SYMBOLS_DEBUGINFO_H
#define TRACE_SYMBOLS_DEBUGINFO_H

/* Source lines and inlined calls, where the kernel or a module has DWARF. */

#include "base/error.h"
#include "model/details.h"

struct debuginfo;

/* Fails if one of @files, which ends with NULL, is not of what is running. */
struct debuginfo *debuginfo_open(const char *const files[], struct error *err);
void debuginfo_close(struct debuginfo *info);

/*
 * Appends the frames of the instruction at @frame, innermost first; or just
 * @frame. @from_text is its distance from _stext, if it is not in a module.
 */
void debuginfo_expand(struct debuginfo *info, const struct stack_frame *frame,
		      uint64_t from_text, struct call_stack *stack);

#endif
