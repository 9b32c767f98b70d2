/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/base.h"

/*
 * A failure as a value. Functions that can fail take one as their last
 * argument and return -1 or NULL; only commands print. Both parts are
 * lower-case phrases with no full stop.
 */
struct error {
	char cause[512];
	char remedy[256];
};

/* Fills @err and returns -1. */
int fail(struct error *err, const char *remedy, const char *cause_fmt, ...)
	PRINTF_LIKE(3, 4);

/* Prints "maplescope: CAUSE; REMEDY" on standard error; returns status 1. */
int error_print(const struct error *err);

/* Prints "maplescope: MESSAGE" on standard error, escaped for terminals. */
void notice(const char *fmt, ...) PRINTF_LIKE(1, 2);

#endif
