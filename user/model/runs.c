// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "files/outfile.h"
#include "model/recording_file.h"
#include "model/run_files.h"
#include "model/runs.h"

#define RUN_NAMES "*.json?(.gz|.xz|.zst|.zstd)"
#define NAMES_THAT_MAY_HOLD_RUNS "@(*.json*|*.tar*|*.tgz|*.zip)"

struct walk {
	run_visitor *visit;
	void *context;
	struct run_files seen;
};

static bool matches(const char *pattern, const char *name)
{
	return !fnmatch(pattern, name,
			FNM_PERIOD | FNM_CASEFOLD | FNM_EXTMATCH);
}

/* Whether @folder has a run that is @file, or any run if @file is NULL. */
static bool find_run(const char *folder, const char *file)
{
	DIR *listing = opendir(folder);
	const struct dirent *entry;
	bool found = false;

	while (listing && !found && (entry = readdir(listing))) {
		char *path = xasprintf("%s/%s", folder, entry->d_name);

		found = matches(RUN_NAMES, entry->d_name) &&
			(!file || is_same_file(path, file));
		free(path);
	}
	if (listing)
		closedir(listing);
	return found;
}

bool runs_exist(const char *folder)
{
	return find_run(folder, NULL);
}

bool runs_include(const char *folder, const char *file)
{
	return find_run(folder, file);
}

static bool is_recording(const char *path)
{
	struct recording *rec;
	struct stat status;
	struct error err;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	rec = recording_load(path, &err);
	if (!rec)
		return false;
	recording_destroy(rec);
	return true;
}

static void mention_if_like_a_run(const char *path, const char *name)
{
	if (runs_exist(path))
		notice("%s is left out, as folders within a folder are not read; move its runs up to count them",
		       path);
	else if (matches(NAMES_THAT_MAY_HOLD_RUNS, name) || is_recording(path))
		notice("%s is left out, as runs are named *.json, *.json.gz, *.json.xz or *.json.zst; rename or unpack it to count it",
		       path);
}

static int visit_file(struct walk *walk, const char *path, bool named_outright,
		      struct error *err)
{
	struct recording *rec = recording_load(path, err);
	const struct run_file *file, *twin, *repeated;

	if (!rec)
		return -1;
	file = run_files_add(&walk->seen, path, rec, named_outright);
	twin = run_files_find_twin(&walk->seen, file);
	repeated = twin ? twin : run_files_find_repeat(&walk->seen, file);
	if (twin && !named_outright)
		notice("%s is left out, as it is the same run as %s; remove one of them",
		       path, twin->path);
	else if (repeated)
		notice("warning: %s is the same run as %s, so that run counts twice; name only one of them",
		       path, repeated->path);
	if (named_outright || (!twin && !file->is_sum))
		return walk->visit(walk->context, rec, path, err);
	/* A sum is loaded again once it is known what lies beside it. */
	if (twin)
		run_files_drop_last(&walk->seen);
	recording_destroy(rec);
	return 0;
}

static int visit_sum(struct walk *walk, const struct run_file *sum,
		     struct error *err)
{
	struct recording *rec;

	if (sum->named_outright) {
		if (sum->overlap)
			notice("warning: %s is a sum that holds %s, so that counts twice; name the sum or its runs",
			       sum->path, sum->overlap->path);
		return 0;
	}
	if (sum->overlap && sum->nr_repeated < sum->nr_parts)
		return fail(
			err, "move the sum or its runs out of the folder",
			"%s is a sum that holds %s, and also runs that are not there",
			sum->path, sum->overlap->path);
	if (sum->overlap) {
		notice("%s is left out, as it is a sum of runs that are there too, such as %s; keep sums outside the folder",
		       sum->path, sum->overlap->path);
		return 0;
	}
	if (walk->seen.nr_sums < walk->seen.count)
		notice("warning: %s is a sum, and counts as one more run; move it out of the folder if it should not",
		       sum->path);
	rec = recording_load(sum->path, err);
	return rec ? walk->visit(walk->context, rec, sum->path, err) : -1;
}

static int is_visible(const struct dirent *entry)
{
	return *entry->d_name != '.';
}

static int visit_path(struct walk *walk, const char *path, struct error *err)
{
	struct dirent **entries;
	int count = scandir(path, &entries, is_visible, alphasort), result = 0;

	if (count < 0)
		return visit_file(walk, path, true, err);
	if (!runs_exist(path))
		result = fail(
			err, "give a folder of one side's runs",
			"%s has no recording named *.json, plain or compressed",
			path);
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;
		char *file = xasprintf("%s/%s", path, name);

		if (!result && matches(RUN_NAMES, name))
			result = visit_file(walk, file, false, err);
		else if (!result)
			mention_if_like_a_run(file, name);
		free(file);
		free(entries[i]);
	}
	free(entries);
	return result;
}

int runs_visit_all(const char *const paths[], size_t count, run_visitor *visit,
		   void *context, struct error *err)
{
	struct walk walk = { .visit = visit, .context = context };
	int result = 0;

	for (size_t i = 0; i < count && !result; i++)
		result = visit_path(&walk, paths[i], err);
	run_files_find_overlaps(&walk.seen);
	for (size_t i = 0; i < walk.seen.count && !result; i++)
		if (walk.seen.files[i].is_sum)
			result = visit_sum(&walk, &walk.seen.files[i], err);
	run_files_free(&walk.seen);
	return result;
}

int runs_visit(const char *path, run_visitor *visit, void *context,
	       struct error *err)
{
	return runs_visit_all(&path, 1, visit, context, err);
}
