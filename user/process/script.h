/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_SCRIPT_H
#define PROCESS_SCRIPT_H

/* The shell scripts that fetch kernels, build modules and run guests. */

#include "base/error.h"

/* Sets a variable for the script; NULL sets it to nothing. */
void script_set(const char *name, const char *value);
void script_set_number(const char *name, uint64_t value);

/* Runs scripts/@name with @args, and ends as it does. Returns only on failure. */
int script_exec(const char *name, char *const args[], struct error *err);

#endif
