/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_VERDICT_H
#define CMD_VERDICT_H

/* How "compare" and "replay" end. A @threshold is that of --fail-above, or negative. */

#include <stdio.h>

#include "analysis/comparison.h"
#include "base/parse.h"

/* For --format. The first is the default. */
extern const struct choices verdict_formats;

struct verdict_options {
	int format; /* among verdict_formats */
	bool full;
	double threshold;
};

/* One document for all the comparisons, which have been judged. */
void verdict_write(FILE *out, const struct verdict_options *options,
		   struct comparison *const all[], size_t count);

/* The exit status. Unless that is 0, it says why. */
int verdict_status(const struct comparison *cmp, double threshold);
/* The exit status after an error. */
int status_without_verdict(double threshold);

#endif
