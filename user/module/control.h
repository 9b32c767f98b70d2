/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODULE_CONTROL_H
#define MODULE_CONTROL_H

/* Talks to maplescope.ko. */

#include "base/error.h"
#include "kmod/uapi.h"

struct control {
	int fd; /* -1 if the module cannot be reached */
	struct ms_engine_info *engines; /* "kernel" is the first */
	size_t nr_engines;
};

/* Whether the module is loaded. This needs no privilege. */
bool control_exists(void);

/* Close it even if this fails. */
int control_open(struct control *control, struct error *err);
void control_close(struct control *control);

/* Fails, naming the loaded engines, unless @name is one or is "all". */
int control_check_engine(const struct control *control, const char *name,
			 struct error *err);

/* A job that ran and found a fault is no failure here: see its verdict. */
int control_run(const struct control *control, const char *engine,
		const char *job, const uint64_t args[MS_NR_ARGS],
		struct ms_result *result, struct error *err);

#endif
