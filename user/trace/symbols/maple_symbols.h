/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SYMBOLS_MAPLE_SYMBOLS_H
#define TRACE_SYMBOLS_MAPLE_SYMBOLS_H

/* The functions of the kernel's lib/maple_tree.c. */

#include "trace/symbols/kallsyms.h"
#include "trace/symbols/lookup.h"
#include "trace/types/type_index.h"

/* Every store goes through this. */
#define STORE_FUNCTION "mas_wr_store_entry"

/*
 * Finds them whatever they are called: by their arguments in @types, and by lying
 * among the rest. If addresses are hidden, every address and size is 0.
 */
int maple_symbols_find(struct symbol_list *found,
		       const struct type_index *types, struct error *err);

/*
 * The address of the maple tree's function @name. It fails if the compiler has
 * cloned the function (.isra, .constprop, .part): a clone takes other arguments
 * and some of the calls. A .cold part is no entry, and does no harm.
 * With a NULL @address it only checks.
 */
int maple_function(const struct symbol_list *tree, const char *name,
		   uint64_t *address, struct error *err);

#endif
