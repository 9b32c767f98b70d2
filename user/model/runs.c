// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "model/recording_file.h"
#include "model/runs.h"

static int is_recording(const struct dirent *entry)
{
	return !fnmatch("*.json", entry->d_name, FNM_PERIOD | FNM_CASEFOLD);
}

bool runs_exist(const char *folder)
{
	DIR *listing = opendir(folder);
	const struct dirent *entry;
	bool found = false;

	while (listing && !found && (entry = readdir(listing)))
		found = is_recording(entry);
	if (listing)
		closedir(listing);
	return found;
}

int runs_visit(const char *path,
	       int (*visit)(void *context, struct recording *rec,
			    const char *file, struct error *err),
	       void *context, struct error *err)
{
	struct dirent **entries;
	int count = scandir(path, &entries, is_recording, alphasort),
	    result = 0;
	struct recording *rec;

	if (count < 0) {
		rec = recording_load(path, err);
		return rec ? visit(context, rec, path, err) : -1;
	}
	if (!count)
		result = fail(err, "give a folder of one side's runs",
			      "%s has no recording named *.json", path);
	for (int i = 0; i < count; i++) {
		char *file = xasprintf("%s/%s", path, entries[i]->d_name);

		if (!result) {
			rec = recording_load(file, err);
			result = rec ? visit(context, rec, file, err) : -1;
		}
		free(file);
		free(entries[i]);
	}
	free(entries);
	return result;
}
