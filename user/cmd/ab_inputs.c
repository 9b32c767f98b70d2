// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <lzma.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/phrase.h"
#include "base/text.h"
#include "cmd/ab_inputs.h"

/* A larger file, such as a data set, is known by its size and time. */
#define LARGEST_TO_READ (64 << 20)
/* What may stand around a file's name, as in if=FILE or sh -c 'a; b' */
#define NAME_SEPARATORS " \t\n\v\f\r=,:;&|<>()`\"'"

static bool is_regular(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode);
}

/* Whether the file really lies somewhere below @folder. */
static bool is_below(const char *file, const char *folder)
{
	char path[PATH_MAX];

	return realpath(file, path) && !strncmp(path, folder, strlen(folder)) &&
	       path[strlen(folder)] == '/';
}

static void add_file(struct strlist *files, const char *file)
{
	bool guest_has_its_own =
		*file == '/' &&
		(is_below(file, "/dev") || is_below(file, "/proc") ||
		 is_below(file, "/run") || is_below(file, "/sys"));

	if (is_regular(file) && !guest_has_its_own && !strlist_has(files, file))
		strlist_add(files, file);
}

/* Searches the PATH that a guest gets; see scripts/lib/common.sh. */
static void add_program(struct strlist *files, const char *name)
{
	char *rest = strdupa(
		phrase("%s:/usr/sbin:/sbin", getenv("PATH") ?: _PATH_DEFPATH));

	for (const char *folder; (folder = strsep(&rest, ":"));) {
		const char *file =
			phrase("%s/%s", *folder ? folder : ".", name);

		if (is_regular(file) && !access(file, X_OK)) {
			add_file(files, file);
			break;
		}
	}
}

static struct strlist named_files(char *const command[])
{
	AUTO_FREE struct strlist words = {};
	struct strlist files = {};

	strlist_extend(&words, command);
	for (; *command; command++)
		strlist_split(&words, *command, NAME_SEPARATORS);
	for (size_t i = 0; i < words.count; i++) {
		/* In a guest, that name always means this program. */
		if (!strcmp(words.items[i], "maplescope"))
			continue;
		add_file(&files, words.items[i]);
		if (!strchr(words.items[i], '/'))
			add_program(&files, words.items[i]);
	}
	strlist_sort(&files);
	return files;
}

/* A checksum of the content, or else the size and the time. NULL if a read fails. */
static const char *digest_of(const char *path)
{
	struct stat status = {};
	uint8_t block[65536];
	uint64_t sum = 0;
	FILE *file = NULL;
	bool failed;

	if (!stat(path, &status) && status.st_size <= LARGEST_TO_READ)
		file = fopen(path, "re");
	if (!file)
		return phrase("%jd-%jd.%09ld", (intmax_t)status.st_size,
			      (intmax_t)status.st_mtime,
			      status.st_mtim.tv_nsec);
	while (!feof(file) && !ferror(file))
		sum = lzma_crc64(block, fread(block, 1, sizeof(block), file),
				 sum);
	failed = ferror(file);
	fclose(file);
	return failed ? NULL : phrase("%016" PRIx64, sum);
}

/* As a list of inputs has it: on one line. */
static const char *escaped(const char *file)
{
	char *copy = text_escape(file);
	const char *name = phrase("%s", copy);

	free(copy);
	return name;
}

int inputs_add_files(struct strlist *inputs, char *const command[],
		     struct error *err)
{
	AUTO_FREE struct strlist files = named_files(command);

	for (size_t i = 0; i < files.count; i++) {
		const char *file = files.items[i], *digest = digest_of(file);

		if (!digest)
			return fail(err, "check that it can be read",
				    "cannot take the digest of %s", file);
		strlist_add(inputs, phrase("%s %s", digest, escaped(file)));
	}
	return 0;
}

static const char *name_of(const char *input)
{
	const char *space = strchr(input, ' ');

	return space ? space + 1 : input;
}

/* A guest can write only to the current folder. */
static bool was_written(const char *file, struct timespec start)
{
	char here[PATH_MAX];
	struct stat status;

	if (!getcwd(here, sizeof(here)) || !is_below(file, here) ||
	    stat(file, &status))
		return false;
	if (status.st_ctim.tv_sec == start.tv_sec)
		return status.st_ctim.tv_nsec > start.tv_nsec;
	return status.st_ctim.tv_sec > start.tv_sec;
}

void inputs_drop_written(struct strlist *inputs, char *const command[],
			 struct timespec start)
{
	AUTO_FREE struct strlist files = named_files(command), written = {};
	struct strlist kept = {};

	for_each_in(file, files.items, files.count) {
		/* The program itself is never its own output. */
		if (!strcmp(*file, command[0]) || !was_written(*file, start))
			continue;
		notice("%s was written during the first run, so it is taken for output, which may change",
		       *file);
		strlist_add(&written, escaped(*file));
	}
	for (size_t i = 0; i < inputs->count; i++)
		if (!strlist_has(&written, name_of(inputs->items[i])))
			strlist_add(&kept, inputs->items[i]);
	strlist_free(inputs);
	*inputs = kept;
}

const char *inputs_changed(const struct strlist *before,
			   const struct strlist *now)
{
	AUTO_FREE struct strlist names = {};
	const char *text = "";

	for (size_t i = 0; i < before->count; i++)
		if (!strlist_has(now, before->items[i]))
			strlist_add(&names, name_of(before->items[i]));
	strlist_sort(&names);
	for (size_t i = 0; i < names.count; i++)
		phrase_append(&text, ", ", names.items[i]);
	return text;
}
