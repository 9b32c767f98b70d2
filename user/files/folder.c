// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "files/folder.h"
#include "files/invoker.h"

#define MAX_LINKS 16
#define AS_FOLDER (O_PATH | O_DIRECTORY | O_CLOEXEC)

bool is_on_procfs(int fd)
{
	struct statfs fs;

	return !fstatfs(fd, &fs) && fs.f_type == PROC_SUPER_MAGIC;
}

static int walk(int from, const char *path, int links_left);

/* The link that is checked is the one that is read, so it cannot be swapped. */
static int step(int from, const char *name, int links_left)
{
	char target[PATH_MAX] = "";
	struct stat status;
	bool trusted;
	int fd;

	/* Only the kernel can follow those such as /proc/PID/root. */
	if (is_on_procfs(from))
		return openat(from, name, AS_FOLDER);
	fd = openat(from, name, AS_FOLDER | O_NOFOLLOW);
	if (fd >= 0 || errno != ENOTDIR)
		return fd;
	fd = openat(from, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	trusted = !fstat(fd, &status) && is_trusted(status.st_uid);
	(void)!readlinkat(fd, "", target, sizeof(target) - 1);
	close(fd);
	if (!*target)
		errno = ENOTDIR;
	else if (!trusted)
		errno = EMLINK;
	else if (!links_left)
		errno = ELOOP;
	else
		return walk(from, target, links_left - 1);
	return -1;
}

static int walk(int from, const char *path, int links_left)
{
	char *rest = strdupa(path), *name;
	int fd = openat(from, *path == '/' ? "/" : ".", AS_FOLDER);

	while (fd >= 0 && (name = strtok_r(rest, "/", &rest))) {
		int next = step(fd, name, links_left);

		close(fd);
		fd = next;
	}
	return fd;
}

int folder_open(const char *path)
{
	return walk(AT_FDCWD, path, MAX_LINKS);
}

int cannot_write(const char *path, struct error *err)
{
	if (errno == EMLINK)
		return fail(
			err, "give the path that it leads to",
			"the way to %s has another user's symbolic link, which is not followed",
			path);
	return fail(err,
		    errno == ENOSPC || errno == EDQUOT || errno == EFBIG ?
			    "make room, or choose another disk" :
			    "choose a name in a writable folder that exists",
		    "cannot write %s (%s)", path, strerror(errno));
}

int refuse_link(const char *path, struct error *err)
{
	return fail(err, "name what it leads to, or remove it",
		    "%s is a symbolic link, which is not followed", path);
}

static int make_in(int parent, const char *name, const char *path,
		   struct error *err)
{
	bool made = !mkdirat(parent, name, 0777);
	struct stat status;
	int fd;

	if (!made && errno != EEXIST)
		return cannot_write(path, err);
	if (!fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) &&
	    S_ISLNK(status.st_mode))
		return refuse_link(path, err);
	fd = openat(parent, name, AS_FOLDER | O_NOFOLLOW);
	if (fd < 0 && errno == ENOTDIR)
		return fail(err, "choose another name, or remove it",
			    "%s is a file, not a folder", path);
	if (fd < 0)
		return cannot_write(path, err);
	if (made)
		invoker_give(fd);
	return close(fd);
}

int folder_make(const char *path, struct error *err)
{
	char *head = strdupa(path), *tail = strdupa(path);
	int parent = folder_open(dirname(head));
	int result;

	if (parent < 0)
		return cannot_write(path, err);
	result = make_in(parent, basename(tail), path, err);
	close(parent);
	return result;
}
