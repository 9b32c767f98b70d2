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
/* The meaning of each mark that the groups' tables have. */
void report_legend(FILE *out, enum markup markup, const struct recording *rec);

/* The unknown path has a row only if it has events. */
bool has_row_in_report(const struct series *series);

#endif
