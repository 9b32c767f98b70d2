/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_INTERVAL_H
#define VIEW_TEXT_INTERVAL_H

#include <stdio.h>

#include "model/recording.h"

/* A line for each series that grew since @before, which is NULL at the start. */
void interval_print(FILE *out, const struct recording *now,
		    const struct recording *before);

#endif
