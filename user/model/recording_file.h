/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_RECORDING_FILE_H
#define MODEL_RECORDING_FILE_H

/* The file format; see docs/format.md. */

#include <stdio.h>

#include "base/error.h"
#include "model/recording.h"

/* A failure shows as an error on @out. */
void recording_write(FILE *out, const struct recording *rec);

/* Writes a file whole or not at all, with that or an export as @write. */
int recording_save(const char *path,
		   void (*write)(FILE *out, const struct recording *rec),
		   const struct recording *rec, struct error *err);

/* Fails if @rec, such as a sum of many, could not be read back once it is written. */
int recording_check(const struct recording *rec, struct error *err);

/* "-" is standard input. */
struct recording *recording_load(const char *path, struct error *err);

#endif
