/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_EXPORT_EXPORTS_H
#define VIEW_EXPORT_EXPORTS_H

/* A new format is one file here, and a row in cmd/export.c. */

#include <stdio.h>

#include "model/recording.h"

void csv_export(FILE *out, const struct recording *rec);
void profile_export(FILE *out, const struct recording *rec);
void prometheus_export(FILE *out, const struct recording *rec);
void hgrm_export(FILE *out, const struct recording *rec);
void gobench_export(FILE *out, const struct recording *rec);
void folded_export(FILE *out, const struct recording *rec);
void folded_counts_export(FILE *out, const struct recording *rec);
void trace_export(FILE *out, const struct recording *rec);
void output_export(FILE *out, const struct recording *rec);
void html_export(FILE *out, const struct recording *rec);
void svg_export(FILE *out, const struct recording *rec);

/* A comma and a cell of RFC 4180 that no spreadsheet will take for a formula. */
void csv_text(FILE *out, const char *text);
/* The first four cells of a row. */
void csv_key(FILE *out, const struct series_key *key);

#endif
