/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_REPORT_H
#define VIEW_REPORT_H

#include <stdio.h>

#include "model/recording.h"

/* The whole report, in 80 columns. */
void report_print(FILE *out, const struct recording *rec);

#endif
