// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fcntl.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/phrase.h"
#include "base/text.h"
#include "cmd/ab_inputs.h"
#include "process/child.h"

/* A larger file, such as a data set, is known by its size and time. */
#define LARGEST_TO_READ (64 << 20)
/* What may stand around a file's name, as in if=FILE or sh -c 'a; b' */
#define NAME_SEPARATORS " \t\n\v\f\r=,:;&|<>()`\"'"

/* Inside $'...' */
static void print_escaped(FILE *out, unsigned char c)
{
	static const char plain[] = "\a\b\033\f\n\r\t\v\\'",
			  letters[] = "abEfnrtv\\'";
	const char *known = strchr(plain, c);

	if (known)
		fprintf(out, "\\%c", letters[known - plain]);
	else
		fprintf(out, iscntrl(c) ? "\\%03o" : "%c", c);
}

static bool needs_backslash(const char *word, const char *c)
{
	if (*c == '~')
		return c == word || c[-1] == ':' || c[-1] == '=';
	return (*c == '#' && c == word) ||
	       strchr(" !\"$&'()*,;<>?[\\]^`{|}", *c);
}

const char *bash_quoted(const char *word)
{
	bool has_controls = false;
	const char *quoted;
	char *text;
	FILE *out = text_stream(&text);

	for (const char *c = word; *c; c++)
		has_controls |= iscntrl((unsigned char)*c) != 0;
	for (const char *c = word; *c; c++)
		if (has_controls)
			print_escaped(out, *c);
		else
			fprintf(out, needs_backslash(word, c) ? "\\%c" : "%c",
				*c);
	fclose(out);
	quoted = phrase(has_controls ? "$'%s'" : "%s", *text ? text : "''");
	free(text);
	return quoted;
}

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
	char *path = xasprintf("%s:/usr/sbin:/sbin",
			       getenv("PATH") ?: _PATH_DEFPATH);

	for (char *rest = path, *folder; (folder = strsep(&rest, ":"));) {
		const char *file =
			phrase("%s/%s", *folder ? folder : ".", name);

		if (is_regular(file) && !access(file, X_OK)) {
			add_file(files, file);
			break;
		}
	}
	free(path);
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

/* Opens what the file is known by: itself, or else "stat -c '%s %y'" of it. */
static int open_identity(const char *file)
{
	int fd = open(file, O_RDONLY | O_CLOEXEC);
	struct stat status = {};
	char seconds[32], zone[8];

	stat(file, &status);
	if (fd >= 0 && status.st_size <= LARGEST_TO_READ)
		return fd;
	if (fd >= 0)
		close(fd);
	strftime(seconds, sizeof(seconds), "%F %T",
		 localtime(&status.st_mtime));
	strftime(zone, sizeof(zone), "%z", localtime(&status.st_mtime));
	fd = memfd_create("identity", MFD_CLOEXEC);
	dprintf(fd, "%lld %s.%09ld %s\n", (long long)status.st_size, seconds,
		status.st_mtim.tv_nsec, zone);
	lseek(fd, 0, SEEK_SET);
	return fd;
}

int inputs_add_files(struct strlist *inputs, char *const command[],
		     struct error *err)
{
	AUTO_FREE struct strlist files = named_files(command);
	char *argv[] = { "sha256sum", NULL };

	for (size_t i = 0; i < files.count; i++) {
		const char *file = files.items[i], *digest;
		struct child child = { .input = open_identity(file) };

		if (child.input < 0 || child_read(&child, argv, &digest, err))
			return fail(err, "check that sha256sum can read it",
				    "cannot take the digest of %s", file);
		close(child.input);
		strlist_add(inputs,
			    phrase("%.16s %s", digest, bash_quoted(file)));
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

	for (size_t i = 0; i < files.count; i++) {
		const char *file = files.items[i];

		/* The program itself is never its own output. */
		if (!strcmp(file, command[0]) || !was_written(file, start))
			continue;
		notice("%s was written during the first run, so it is taken for output, which may change",
		       file);
		strlist_add(&written, bash_quoted(file));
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
