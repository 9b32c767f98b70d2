/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_TEXT_REPORT_H
#define VIEW_TEXT_REPORT_H

#include "model/recording.h"
#include "view/table.h"

/* The whole report, in 80 columns. */
void report_print(FILE *out, const struct recording *rec);

/* Its parts: what was recorded, and the table of one group. */
void report_heading(FILE *out, enum markup markup, const struct recording *rec);
void report_group(FILE *out, enum markup markup, const struct recording *rec,
		  const struct series_key *group);
/* Calls @say with the meaning of each mark that the groups' tables have. */
void report_legend(const struct recording *rec,
		   void (*say)(void *context, const char *sentence),
		   void *context);

#endif
