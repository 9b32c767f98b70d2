/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_BENCH_FOOTPRINTS_H
#define CMD_BENCH_FOOTPRINTS_H

/* Puts the memory that "maplescope bench" reports in a traced run into its recording. */

#include "model/recording.h"
#include "process/footprint_file.h"

/* Call it before @child is forked. NULL if there can be none. */
FILE *bench_footprints_expect(struct child *child);
/* Closes @file, which may be NULL. */
void bench_footprints_take(FILE *file, struct recording *rec);

#endif
