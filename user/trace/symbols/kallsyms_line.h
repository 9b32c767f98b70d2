/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SYMBOLS_KALLSYMS_LINE_H
#define TRACE_SYMBOLS_KALLSYMS_LINE_H

#include "base/base.h"

struct symbol {
	uint64_t address;
	const char *name;
	const char *module; /* or NULL */
};

/* Cuts up a line of /proc/kallsyms in place. False unless it names code. */
bool kallsyms_parse(char *line, struct symbol *symbol);

/* What follows @function in @name, such as ".isra.0" or ""; NULL for another function. */
const char *symbol_suffix(const char *name, const char *function);

#endif
