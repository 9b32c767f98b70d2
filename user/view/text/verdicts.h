/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_VERDICTS_H
#define VIEW_TEXT_VERDICTS_H

/* A result in words, so that a sentence and a table say the same of it. */

#include "analysis/comparison.h"

#define TOO_NOISY "too noisy"

/* The CSV's word, but TOO_NOISY for a "same" that does not rule out a change. */
const char *verdict_text(const struct result *result);
/* "-3.0% to +1.2%", or "" if it has no interval. */
const char *interval_text(const struct result *result);
/* ", but there are too few runs to be sure" for one that is in doubt; else "". */
const char *doubt_text(const struct comparison *cmp,
		       const struct result *result);

/*
 * The figure of @side, among two of @metric. It gets more digits if the two would
 * print alike beside a change that does not print as zero.
 */
const char *figure_text(const struct comparison *cmp, enum metric metric,
			const double figures[NR_SIDES], enum side_name side);

/* With three significant digits or more: "41.9", "95,000" or "1.20G". */
const char *speed_text(double per_second);

#endif
