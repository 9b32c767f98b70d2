// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/phrase.h"
#include "trace/cgroup.h"

static int open_if_cgroup(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct statfs fs;

	if (fd < 0 || (!fstatfs(fd, &fs) && fs.f_type == CGROUP2_SUPER_MAGIC))
		return fd;
	close(fd);
	errno = EMEDIUMTYPE;
	return -1;
}

static int open_below_mount(const char *path)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	struct mntent *mount;
	int fd = -1;

	if (!mounts)
		return -1;
	while (fd < 0 && (mount = getmntent(mounts)))
		if (!strcmp(mount->mnt_type, "cgroup2"))
			fd = open_if_cgroup(
				phrase("%s/%s", mount->mnt_dir, path));
	endmntent(mounts);
	return fd;
}

int cgroup_open(const char *path, struct error *err)
{
	int fd = open_if_cgroup(path), error = errno;

	if (fd < 0 && *path)
		fd = open_below_mount(path);
	if (fd >= 0)
		return fd;
	return fail(
		err,
		"give a folder of the cgroup v2 hierarchy, or the path after '0::' in /proc/PID/cgroup",
		"cannot use cgroup '%s' (%s)", path,
		error == EMEDIUMTYPE ? "not a version 2 cgroup" :
				       strerror(error));
}

/* A cgroup's id is its folder's inode number. */
void cgroup_trace_path(int fd, struct cgroup_path *path)
{
	char *folder = realpath(phrase("/proc/self/fd/%d", fd), NULL);
	struct stat target, step;

	fstat(fd, &target);
	/* Upwards, so each step goes in front of those found so far. */
	while (folder && path->steps < MAX_CGROUP_STEPS &&
	       !stat(folder, &step) && step.st_dev == target.st_dev) {
		char *slash = strrchr(folder, '/');

		memmove(path->ids + 1, path->ids,
			path->steps * sizeof(*path->ids));
		memmove(path->names + 1, path->names,
			path->steps * sizeof(*path->names));
		path->steps++;
		path->ids[0] = step.st_ino;
		strncpy(path->names[0], slash + 1, CGROUP_NAME_SIZE - 1);
		*slash = '\0';
	}
	free(folder);
}

bool cgroup_is_gone(const char *path)
{
	struct error ignored;
	int fd = cgroup_open(path, &ignored);

	return fd < 0 || close(fd);
}
