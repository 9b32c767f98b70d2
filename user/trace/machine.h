/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_MACHINE_H
#define TRACE_MACHINE_H

#include "model/recording.h"

/* Fills in the kernel, the machine and the clock. Needs no privilege. */
void machine_describe(struct recording *rec);

/* Of a loaded module, or with NULL the kernel; NULL if unknown. The caller frees it. */
char *machine_build_id(const char *module);

/* Where the running kernel's configuration is, if it is anywhere. */
const char *machine_config_path(void);

/* Whether the kernel's configuration can be read, and has @name built in. */
bool machine_has_option(const char *name);

#endif
