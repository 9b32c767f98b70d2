/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_EXPORT_EXPORTS_H
#define VIEW_EXPORT_EXPORTS_H

/* A new format is one file here, and a row in cmd/export.c. */

#include <stdio.h>

#include "model/recording.h"

void prometheus_export(FILE *out, const struct recording *rec);
void hgrm_export(FILE *out, const struct recording *rec);
void gobench_export(FILE *out, const struct recording *rec);
void folded_export(FILE *out, const struct recording *rec);
void folded_counts_export(FILE *out, const struct recording *rec);
void trace_export(FILE *out, const struct recording *rec);
void html_export(FILE *out, const struct recording *rec);
void svg_export(FILE *out, const struct recording *rec);

#endif
