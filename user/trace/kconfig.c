// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/phrase.h"
#include "files/infile.h"
#include "trace/kconfig.h"

/* A distribution's configuration has about 300 KB. */
#define MAX_BYTES (4 << 20)
#define GIVE_A_CONFIG \
	"give a build folder's .config, /boot/config-RELEASE or /proc/config.gz"

static int read_lines(int fd, const char *path, struct strlist *lines,
		      struct error *err)
{
	struct infile *file;
	struct stat status;
	ssize_t size;
	char *text;

	if (!fstat(fd, &status) && S_ISDIR(status.st_mode))
		return fail(err, GIVE_A_CONFIG, "%s is a folder", path);
	file = infile_open(fd, path, err);
	if (!file)
		return -1;
	text = xcalloc(MAX_BYTES + 1, 1);
	size = infile_read(file, text, MAX_BYTES, err);
	strlist_split(lines, text, "\r\n");
	free(text);
	infile_close(file);
	return size < 0 ? -1 : 0;
}

/* From the heading, such as "# Linux/x86 6.12.9 Kernel Configuration". */
static unsigned int find_version(const struct strlist *lines)
{
	for_each_in(line, lines->items, lines->count) {
		char major[4], minor[4];

		if (sscanf(*line, "# Linux/%*s %3[0-9].%3[0-9]", major,
			   minor) == 2)
			return LINUX(strtoul(major, NULL, 10),
				     strtoul(minor, NULL, 10));
	}
	return 0;
}

static bool has_any_option(const struct strlist *lines)
{
	for_each_in(line, lines->items, lines->count)
		if (!strncmp(*line, "CONFIG_", strlen("CONFIG_")))
			return true;
	return false;
}

/* No user can set these two. The build writes one near the start, and one near the end. */
static bool is_whole(const struct kconfig *config)
{
	return *kconfig_value(config, "INIT_ENV_ARG_LIMIT") &&
	       *kconfig_value(config, "ARCH_USE_MEMTEST");
}

static int check(const struct kconfig *config, const char *path,
		 struct error *err)
{
	if (!has_any_option(&config->lines))
		return fail(err, GIVE_A_CONFIG,
			    "%s is not a kernel configuration", path);
	if (config->version && config->version < LINUX(6, 1))
		return fail(err, "use Linux 6.1 or later",
			    "%s is of a kernel that has no maple tree", path);
	if (!is_whole(config))
		return fail(
			err,
			"give the whole .config, as 'make olddefconfig' writes it",
			"%s is only a part of a kernel configuration, so it does not show which options are off",
			path);
	if (!*kconfig_value(config, "X86") && !*kconfig_value(config, "ARM64"))
		return fail(err, "use an x86-64 or arm64 kernel",
			    "%s is of a kernel for another architecture", path);
	return 0;
}

int kconfig_read(struct kconfig *config, const char *path, struct error *err)
{
	bool is_input = !strcmp(path, "-");
	int fd = is_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	const char *name = is_input ? "standard input" : path;
	int status;

	*config = (struct kconfig){};
	if (fd < 0)
		return fail(err, GIVE_A_CONFIG, "cannot read %s (%s)", name,
			    strerror(errno));
	status = read_lines(fd, name, &config->lines, err);
	if (!is_input)
		close(fd);
	config->version = find_version(&config->lines);
	return status ?: check(config, name, err);
}

void kconfig_free(struct kconfig *config)
{
	strlist_free(&config->lines);
}

/* Where several lines name the option, the last one counts, as it does for the build. */
const char *kconfig_value(const struct kconfig *config, const char *name)
{
	const char *set = phrase("CONFIG_%s=", name);
	const char *unset = phrase("# CONFIG_%s is not set", name);
	const char *value = "";
	size_t length = strlen(set);

	for_each_in(line, config->lines.items, config->lines.count)
		if (!strncmp(*line, set, length))
			value = *line + length;
		else if (!strcmp(*line, unset))
			value = "";
	return *value == 'n' ?
		       "" :
		       phrase("%.*s", (int)strcspn(value, " \t"), value);
}
