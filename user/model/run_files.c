// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "files/outfile.h"
#include "model/merge.h"
#include "model/run_files.h"

/* A run, and one file that holds it. */
struct run_in_file {
	uint64_t fingerprint;
	struct run_file *file;
};

const struct run_file *run_files_add(struct run_files *list, const char *path,
				     const struct recording *rec,
				     bool named_outright)
{
	struct run_file *file = APPEND(list->files, list->count);

	*file = (struct run_file){ .path = xstrdup(path),
				   .named_outright = named_outright,
				   .is_sum = recording_is_sum(rec),
				   .fingerprint = recording_fingerprint(rec),
				   .duration_ns = rec->duration_ns,
				   .started = rec->started };
	for (size_t i = 0; i < rec->nr_parts; i++)
		*APPEND(file->parts, file->nr_parts) = rec->parts[i];
	list->nr_sums += file->is_sum;
	return file;
}

void run_files_drop_last(struct run_files *list)
{
	struct run_file *file = &list->files[--list->count];

	list->nr_sums -= file->is_sum;
	free(file->path);
	free(file->parts);
}

void run_files_free(struct run_files *list)
{
	while (list->count)
		run_files_drop_last(list);
	free(list->files);
}

/* The length of "run.json" in "run.json.gz". */
static size_t plain_length(const char *path)
{
	const char *suffix = strrchr(path, '.');

	return suffix && strcasecmp(suffix, ".json") != 0 ?
		       (size_t)(suffix - path) :
		       strlen(path);
}

const struct run_file *run_files_find_twin(const struct run_files *list,
					   const struct run_file *file)
{
	size_t length = plain_length(file->path);

	for (const struct run_file *other = list->files; other < file; other++)
		if (other->fingerprint == file->fingerprint &&
		    plain_length(other->path) == length &&
		    !strncmp(other->path, file->path, length) &&
		    strcmp(other->path, file->path) != 0)
			return other;
	return NULL;
}

const struct run_file *run_files_find_repeat(const struct run_files *list,
					     const struct run_file *file)
{
	for (const struct run_file *other = list->files; other < file; other++)
		if (other->fingerprint == file->fingerprint &&
		    is_same_file(other->path, file->path))
			return other;
	return NULL;
}

static int by_run_then_fewest_parts(const void *first, const void *second)
{
	const struct run_in_file *a = first, *b = second;

	if (a->fingerprint != b->fingerprint)
		return COMPARE(a->fingerprint, b->fingerprint);
	return COMPARE(a->file->nr_parts, b->file->nr_parts);
}

static void match_parts(struct run_files *list)
{
	struct run_in_file *all = NULL;
	size_t count = 0;

	for_each_in(file, list->files, list->count) {
		if (!file->nr_parts)
			*APPEND(all, count) =
				(struct run_in_file){ file->fingerprint, file };
		for (size_t part = 0; part < file->nr_parts; part++)
			*APPEND(all, count) =
				(struct run_in_file){ file->parts[part], file };
	}
	SORT(all, count, by_run_then_fewest_parts);
	for (size_t i = 0, smallest = 0; i < count; i++) {
		if (all[i].fingerprint != all[smallest].fingerprint)
			smallest = i;
		if (all[i].file->nr_parts > all[smallest].file->nr_parts) {
			all[i].file->overlap = all[smallest].file;
			all[i].file->nr_repeated++;
		}
	}
	free(all);
}

/* A sum that lists no parts still starts when the earliest of them did. */
static const struct run_file *find_earliest_part(const struct run_files *list,
						 const struct run_file *sum)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->files[i].started == sum->started &&
		    list->files[i].duration_ns < sum->duration_ns)
			return &list->files[i];
	return NULL;
}

void run_files_find_overlaps(struct run_files *list)
{
	match_parts(list);
	for_each_in(file, list->files, list->count) {
		if (file->is_sum && !file->nr_parts)
			file->overlap = find_earliest_part(list, file);
	}
}
