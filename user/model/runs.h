/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_RUNS_H
#define MODEL_RUNS_H

/* The runs in a folder: its *.json, plain or compressed, each counted once. */

#include "base/error.h"
#include "model/recording.h"

/* It owns @rec. */
typedef int run_visitor(void *context, struct recording *rec, const char *file,
			struct error *err);

/*
 * Loads a recording, or each run of a folder in the order of their names with
 * the sums last, and passes it to @visit. Stops at the first failure. Whatever
 * looks like a run and is left out is named on standard error.
 */
int runs_visit(const char *path, run_visitor *visit, void *context,
	       struct error *err);

/* The same for several. A file that is named outright is never left out. */
int runs_visit_all(const char *const paths[], size_t count, run_visitor *visit,
		   void *context, struct error *err);

bool runs_exist(const char *folder);

/* Whether @file is in @folder under a run's name, be it left out or not. */
bool runs_include(const char *folder, const char *file);

#endif
