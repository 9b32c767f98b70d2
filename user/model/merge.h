/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_MERGE_H
#define MODEL_MERGE_H

#include "model/recording.h"
#include "util/error.h"

/* Adds @from, which was read from @file, to @into. It takes @from's details. After a failure @into is spoilt. */
int recording_merge(struct recording *into, struct recording *from,
		    const char *file, struct error *err);

#endif
