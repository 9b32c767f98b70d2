// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <glob.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/phrase.h"
#include "base/text.h"
#include "trace/target.h"

char *target_describe(const struct target *target)
{
	if (target->kind == TARGET_ALL)
		return xstrdup("all");
	if (target->kind == TARGET_COMMAND)
		return xstrdup("command");
	if (target->kind == TARGET_PID)
		return xasprintf("pid %d", target->pid);
	return text_escape(
		phrase("%s %s", target->kind == TARGET_COMM ? "comm" : "cgroup",
		       target->name));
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

/* Reads "PID (NAME) STATE PARENT ...", in which the name may hold anything. */
static pid_t read_parent(const char *path, char name[COMM_SIZE])
{
	FILE *file = fopen(path, "re");
	char line[128] = "", *open, *close;

	if (!file)
		return 0;
	line[fread(line, 1, sizeof(line) - 1, file)] = '\0';
	fclose(file);
	open = strchr(line, '(');
	close = strrchr(line, ')');
	if (!open || !close || strlen(close) < strlen(") S 1"))
		return 0;
	snprintf(name, COMM_SIZE, "%.*s", (int)(close - open - 1), open + 1);
	return (pid_t)strtol(close + strlen(") S "), NULL, 10);
}

struct children target_children(pid_t parent)
{
	struct children children = {};
	glob_t files = {};

	glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		pid_t pid = (pid_t)strtol(files.gl_pathv[i] + strlen("/proc/"),
					  NULL, 10);
		char name[COMM_SIZE];

		if (pid == getpid() ||
		    read_parent(files.gl_pathv[i], name) != parent ||
		    children.count++)
			continue;
		children.first = pid;
		memcpy(children.first_name, name, sizeof(name));
	}
	globfree(&files);
	return children;
}
