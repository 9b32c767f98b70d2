/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_RATE_NUMBER_H
#define PROCESS_RATE_NUMBER_H

/*
 * Reads a number as benchmarks print it: 1234, 1,234.5, 1.2e6, 12.3k or 2 GiB/s.
 * A pattern's group easily takes only a part of one, so the bytes around it count too.
 */

#include "base/error.h"

struct rate_match {
	const char *pattern, *line;
	/* These point into the line. */
	const char *start, *end;
	const char *group, *group_end;
};

/* Fails, and leaves *@rate alone, unless it is certain and above 0. */
int rate_number_read(const struct rate_match *match, double *rate,
		     struct error *err);

#endif
