// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "trace/target.h"
#include "util/text.h"

char *target_describe(const struct target *target)
{
	char *raw, *text;

	if (target->kind == TARGET_ALL)
		return xstrdup("all");
	if (target->kind == TARGET_COMMAND)
		return xstrdup("command");
	if (target->kind == TARGET_PID)
		return xasprintf("pid %d", target->pid);
	raw = xasprintf("%s %s",
			target->kind == TARGET_COMM ? "comm" : "cgroup",
			target->name);
	text = text_escape(raw);
	free(raw);
	return text;
}

int target_open_pid(pid_t pid, struct error *err)
{
	struct pollfd process = { (int)syscall(SYS_pidfd_open, pid, 0), POLLIN,
				  0 };

	if (process.fd < 0 && (errno == EINVAL || errno == ENOENT))
		return fail(
			err,
			"give its process's id, the Tgid in /proc/PID/status",
			"%d is a thread, not a process", pid);
	if (process.fd < 0)
		return fail(err, "find its id with ps or pgrep",
			    "cannot follow PID %d (%s)", pid, strerror(errno));
	if (poll(&process, 1, 0) > 0) {
		close(process.fd);
		return fail(err, "give the id of a running process",
			    "PID %d has already exited", pid);
	}
	return process.fd;
}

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
	while (fd < 0 && (mount = getmntent(mounts))) {
		char *full;

		if (strcmp(mount->mnt_type, "cgroup2") != 0)
			continue;
		full = xasprintf("%s/%s", mount->mnt_dir, path);
		fd = open_if_cgroup(full);
		free(full);
	}
	endmntent(mounts);
	return fd;
}

int target_open_cgroup(const char *path, struct error *err)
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
