/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SYMBOLS_KALLSYMS_H
#define TRACE_SYMBOLS_KALLSYMS_H

#include "base/error.h"
#include "trace/symbols/kallsyms_line.h"

#define KALLSYMS_HIDDEN_REMEDY \
	"run with CAP_SYSLOG, and with the sysctl kernel.kptr_restrict at 0 or 1"

/* Passes on each function, the kernel's own first and in order, while @visit says so. */
int kallsyms_scan(bool (*visit)(void *context, const struct symbol *symbol),
		  void *context, struct error *err);

/*
 * The address of the kernel's own function @name. It fails if the compiler has
 * cloned the function (.isra, .constprop, .part): a clone takes other arguments
 * and some of the calls. A .cold part is no entry, and does no harm.
 * With a NULL @address it only checks.
 */
int kallsyms_function(const char *name, uint64_t *address, struct error *err);

#endif
