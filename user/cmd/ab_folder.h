/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_AB_FOLDER_H
#define CMD_AB_FOLDER_H

/*
 * The folder in which "ab" keeps its runs, and carries on after an interruption:
 *
 *	plan			the kernels, the options and the command
 *	inputs			see ab_inputs.h; written with the first run
 *	LABEL/run-0001.json	or run-0001-layout-0000.json and so on
 *	LABEL/run-0001.log	comes last, and so marks the run as done
 *	finished		no run is missing
 */

#include "base/error.h"
#include "base/strlist.h"

struct ab_folder {
	/* Set these two first. Earlier runs count only if both were the same. */
	const char *plan;
	struct strlist inputs;

	const char *path;
};

/* Adds a name for the kernel's own folder, unlike those before it. */
void ab_folder_add_label(struct strlist *labels, const char *kernel);

/* If @path is NULL: an unfinished ab-N of this plan, or else a new one. */
int ab_folder_open(struct ab_folder *folder, const char *path,
		   struct error *err);

bool ab_folder_has_runs(const struct ab_folder *folder);
bool ab_folder_has_run(const struct ab_folder *folder, const char *label,
		       unsigned int number);

/* A guest can write to the folder too, so this holds only until the next run. */
int ab_folder_refuse_links(const struct ab_folder *folder, struct error *err);

/* Moves in a run from the folder @draft: run.json or layout-*.json, and log. */
int ab_folder_keep_run(const struct ab_folder *folder, const char *label,
		       unsigned int number, const char *draft,
		       struct error *err);

int ab_folder_finish(const struct ab_folder *folder, struct error *err);

#endif
