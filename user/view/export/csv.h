/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_EXPORT_CSV_H
#define VIEW_EXPORT_CSV_H

#include <stdio.h>

#include "model/recording.h"

/* A comma and a cell of RFC 4180 that no spreadsheet will take for a formula. */
void csv_text(FILE *out, const char *text);
/* The first four cells of a row. */
void csv_key(FILE *out, const struct series_key *key);

void csv_export(FILE *out, const struct recording *rec);

#endif
