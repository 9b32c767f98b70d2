/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SYMBOLS_KALLSYMS_H
#define TRACE_SYMBOLS_KALLSYMS_H

#include "base/error.h"
#include "trace/symbols/kallsyms_line.h"

#define KALLSYMS "/proc/kallsyms"
#define KALLSYMS_HIDDEN_REMEDY \
	"run with CAP_SYSLOG, and with the sysctl kernel.kptr_restrict at 0 or 1"

/* Passes on each function, the kernel's own first and in order, while @visit says so. */
int kallsyms_scan(bool (*visit)(void *context, const struct symbol *symbol),
		  void *context, struct error *err);

#endif
