/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_RUN_FILES_H
#define MODEL_RUN_FILES_H

/* Which files hold the same run: a compressed copy, or a sum and its parts. */

#include "model/recording.h"

struct run_file {
	char *path;
	bool named_outright; /* rather than found in a folder */
	bool is_sum;
	uint64_t fingerprint, duration_ns;
	int64_t started;
	uint64_t *parts; /* as in struct recording */
	size_t nr_parts;

	/* Of a sum: a smaller file with some of its runs, and how many runs such files repeat. */
	const struct run_file *overlap;
	size_t nr_repeated;
};

struct run_files {
	struct run_file *files;
	size_t count, nr_sums;
};

/* The pointer is valid until the next call. */
const struct run_file *run_files_add(struct run_files *list, const char *path,
				     const struct recording *rec,
				     bool named_outright);
void run_files_drop_last(struct run_files *list);
void run_files_free(struct run_files *list);

/* An earlier file of the same run, whose name differs only after ".json". */
const struct run_file *run_files_find_twin(const struct run_files *list,
					   const struct run_file *file);
/* An earlier mention of the same file, by any name. */
const struct run_file *run_files_find_repeat(const struct run_files *list,
					     const struct run_file *file);

/* Sets each sum's @overlap and @nr_repeated, once all files are added. */
void run_files_find_overlaps(struct run_files *list);

#endif
