/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_KALLSYMS_H
#define TRACE_KALLSYMS_H

#include "util/error.h"

/*
 * The address of the kernel's own function @name. It fails if the compiler has
 * cloned the function (.isra, .constprop, .part): a clone takes other arguments
 * and some of the calls. A .cold part is no entry, and does no harm.
 * With a NULL @address it only checks.
 */
int kallsyms_function(const char *name, uint64_t *address, struct error *err);

#endif
