/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_RUNS_H
#define MODEL_RUNS_H

#include "model/recording.h"
#include "util/error.h"

/*
 * Loads a recording, or each *.json of a folder in the order of their names, and
 * passes it to @visit, which owns it. Stops at the first failure.
 */
int runs_visit(const char *path,
	       int (*visit)(void *context, struct recording *rec,
			    const char *file, struct error *err),
	       void *context, struct error *err);

bool runs_exist(const char *folder);

#endif
