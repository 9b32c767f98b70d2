/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SYMBOLS_MAPLE_SYMBOLS_H
#define TRACE_SYMBOLS_MAPLE_SYMBOLS_H

/* The functions of the kernel's lib/maple_tree.c. */

#include "trace/symbols/kallsyms.h"

/* Every store goes through this. */
#define STORE_FUNCTION "mas_wr_store_entry"

/*
 * Like kallsyms_scan(), but it may leave out all that lies far from the maple
 * tree's code. Reading /proc/kallsyms that far takes half a billion instructions.
 */
int maple_symbols_scan(bool (*visit)(void *context,
				     const struct symbol *symbol),
		       void *context, struct error *err);

/*
 * The address of the maple tree's function @name. It fails if the compiler has
 * cloned the function (.isra, .constprop, .part): a clone takes other arguments
 * and some of the calls. A .cold part is no entry, and does no harm.
 * With a NULL @address it only checks.
 */
int maple_function(const char *name, uint64_t *address, struct error *err);

#endif
