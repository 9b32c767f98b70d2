// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <glob.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

#include "base/phrase.h"
#include "cmd/ab_folder.h"
#include "cmd/ab_inputs.h"
#include "files/folder.h"
#include "files/infile.h"
#include "files/invoker.h"
#include "files/outfile.h"
#include "process/child.h"

#define RESERVED_NAMES "@(.|..|plan|inputs|finished)"

void ab_folder_add_label(struct strlist *labels, const char *kernel)
{
	char *path = strdupa(kernel), *name = strdupa(basename(path));
	bool is_taken;

	for (char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("._+-", *c))
			*c = '_';
	is_taken = strlist_has(labels, name) ||
		   !fnmatch(RESERVED_NAMES, name, FNM_EXTMATCH);
	for (char *dot; is_taken && (dot = strchr(name, '.'));)
		*dot = '_';
	strlist_add(labels, is_taken ?
				    phrase("%s-%zu", name, labels->count + 1) :
				    name);
}

static bool is_link(const FTSENT *entry)
{
	return entry->fts_info == FTS_SL;
}

static bool is_inside(const FTSENT *entry)
{
	return entry->fts_level > FTS_ROOTLEVEL;
}

static bool is_log_of_run(const FTSENT *entry)
{
	return entry->fts_level == FTS_ROOTLEVEL + 2 &&
	       !fnmatch("run-*.log", entry->fts_name, 0);
}

/* The path of the first thing in or below @folder that @matches, or NULL. */
static const char *find(const char *folder, bool (*matches)(const FTSENT *))
{
	FTS *walk = must(fts_open((char *[]){ (char *)folder, NULL },
				  FTS_PHYSICAL | FTS_NOCHDIR, NULL));
	const char *found = NULL;

	for (const FTSENT *entry; !found && (entry = fts_read(walk));)
		if (matches(entry))
			found = phrase("%s", entry->fts_path);
	fts_close(walk);
	return found;
}

bool ab_folder_has_runs(const struct ab_folder *folder)
{
	return find(folder->path, is_log_of_run);
}

int ab_folder_refuse_links(const struct ab_folder *folder, struct error *err)
{
	const char *link = find(folder->path, is_link);

	if (link)
		return fail(err, "remove it, or choose another folder with -o",
			    "%s is a symbolic link, which is not followed",
			    link);
	return 0;
}

static const char *path_of(const struct ab_folder *folder, const char *name)
{
	return phrase("%s/%s", folder->path, name);
}

static int write_file(const struct ab_folder *folder, const char *name,
		      const char *text, struct error *err)
{
	struct outfile *file = outfile_open(path_of(folder, name), err);

	if (!file)
		return -1;
	fputs(text, outfile_stream(file));
	return outfile_commit(file, err);
}

static bool has_this_plan(const struct ab_folder *folder)
{
	const char *plan = read_text(path_of(folder, "plan"));

	return plan && !strcmp(plan, folder->plan);
}

/* Names what is no longer as it was for the runs there; "" if nothing. */
static const char *changed_since_runs(const struct ab_folder *folder)
{
	const char *text = read_text(path_of(folder, "inputs"));
	AUTO_FREE struct strlist before = {};

	if (!ab_folder_has_runs(folder))
		return "";
	/* Without the list, the runs may be of any version. */
	if (!text)
		return "maplescope itself";
	strlist_split(&before, text, "\n");
	return inputs_changed(&before, &folder->inputs);
}

static bool can_carry_on(const struct ab_folder *folder)
{
	const char *changed;

	if (!has_this_plan(folder) ||
	    !access(path_of(folder, "finished"), F_OK))
		return false;
	changed = changed_since_runs(folder);
	if (*changed)
		notice("not carrying on in %s, as this has changed since its runs: %s",
		       folder->path, changed);
	return !*changed;
}

static void choose_path(struct ab_folder *folder)
{
	unsigned int number = 0;

	do
		folder->path = phrase("ab-%u", ++number);
	while (!access(folder->path, F_OK) && !can_carry_on(folder));
}

static int make_folder(const char *path, struct error *err)
{
	if (folder_make(path, err))
		return fail(err, "choose another folder with -o",
			    "cannot make %s", path);
	return 0;
}

int ab_folder_open(struct ab_folder *folder, const char *path,
		   struct error *err)
{
	const char *changed;

	folder->path = path;
	if (!path || !*path)
		choose_path(folder);
	/* So that no program takes it for an option. */
	if (*folder->path != '/')
		folder->path = phrase("./%s", folder->path);
	if (ab_folder_refuse_links(folder, err) ||
	    make_folder(folder->path, err))
		return -1;
	if (find(folder->path, is_inside) && !has_this_plan(folder))
		return fail(
			err, "choose another with -o",
			"%s holds something other than runs of this command on these kernels, by this maplescope",
			folder->path);
	changed = changed_since_runs(folder);
	if (*changed)
		return fail(err,
			    "put it back, or choose another folder with -o",
			    "this has changed since the runs in %s: %s",
			    folder->path, changed);
	/* The list there leaves out the files that turned out to be output. */
	if (ab_folder_has_runs(folder)) {
		strlist_free(&folder->inputs);
		strlist_split(&folder->inputs,
			      read_text(path_of(folder, "inputs")) ?: "", "\n");
	}
	return write_file(folder, "plan", folder->plan, err);
}

static int write_inputs(const struct ab_folder *folder, struct error *err)
{
	const char *text = "";

	for (size_t i = 0; i < folder->inputs.count; i++)
		text = phrase("%s%s\n", text, folder->inputs.items[i]);
	return write_file(folder, "inputs", text, err);
}

static const char *run_path(const struct ab_folder *folder, const char *label,
			    unsigned int number, const char *suffix)
{
	return path_of(folder, phrase("%s/run-%04u%s", label, number, suffix));
}

bool ab_folder_has_run(const struct ab_folder *folder, const char *label,
		       unsigned int number)
{
	return !access(run_path(folder, label, number, ".log"), F_OK);
}

/* By mv, as the two may be on different file systems. */
static int move(const char *from, const char *to, struct error *err)
{
	char *argv[] = { "mv", (char *)from, (char *)to, NULL };
	int fd = open(from, O_PATH | O_NOFOLLOW | O_CLOEXEC), status;

	if (fd >= 0) {
		invoker_give(fd);
		close(fd);
	}
	status = child_run(&(struct child){}, argv, err);
	if (status > 0)
		return fail(err, "see the message above", "cannot keep %s", to);
	return status;
}

int ab_folder_keep_run(const struct ab_folder *folder, const char *label,
		       unsigned int number, const char *draft,
		       struct error *err)
{
	const char *run = run_path(folder, label, number, "");
	glob_t layouts = {};
	int result = 0;

	if (!ab_folder_has_runs(folder) && write_inputs(folder, err))
		return -1;
	if (make_folder(path_of(folder, label), err))
		return -1;
	glob(phrase("%s/layout-*.json", draft), 0, NULL, &layouts);
	if (!layouts.gl_pathc)
		result = move(phrase("%s/run.json", draft),
			      phrase("%s.json", run), err);
	for_each_in(file, layouts.gl_pathv, layouts.gl_pathc)
		if (!result)
			result = move(*file,
				      phrase("%s-%s", run, basename(*file)),
				      err);
	globfree(&layouts);
	if (result)
		return -1;
	return move(phrase("%s/log", draft), phrase("%s.log", run), err);
}

int ab_folder_finish(const struct ab_folder *folder, struct error *err)
{
	return write_file(folder, "finished", "", err);
}
