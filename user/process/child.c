// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "files/invoker.h"
#include "process/child.h"

#define GRACE_NS (3 * NSEC_PER_SEC)

/* If the parent dies first, the socket closes and the command never runs. */
static _Noreturn void await_and_exec(const struct child *child, int socket,
				     char *const argv[])
{
	int error = child->as_invoker && invoker_become() ? errno : 0;
	char go;

	if (child->input)
		dup2(child->input, STDIN_FILENO);
	if (child->output)
		dup2(child->output, STDOUT_FILENO);
	if (child->errors)
		dup2(child->errors, STDERR_FILENO);
	if (child->variable)
		putenv((char *)child->variable);
	if (child->ends_with_parent)
		prctl(PR_SET_PDEATHSIG, SIGTERM);
	if (read(socket, &go, 1) != 1)
		_exit(1);
	if (!error) {
		execvp(argv[0], argv);
		error = errno;
	}
	send(socket, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(error == ENOENT ? 127 : 126);
}

int cannot_start(const char *program, struct error *err)
{
	return fail(err, "raise the limits on processes and open files",
		    "cannot start '%s' (%s)", program, strerror(errno));
}

int child_fork(struct child *child, char *const argv[], struct error *err)
{
	int ends[2];
	pid_t pid = -1;

	/* Inherited as ignored, it would throw the exit status away. */
	signal(SIGCHLD, SIG_DFL);
	/* Orphans come to us, so that we know of them and can end them. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		pid = fork();
	if (pid < 0)
		return cannot_start(argv[0], err);
	if (!pid) {
		close(ends[0]);
		await_and_exec(child, ends[1], argv);
	}
	close(ends[1]);
	child->pid = pid;
	child->socket = ends[0];
	child->program = argv[0];
	return 0;
}

static bool reap(struct child *child, int flags)
{
	int status;
	pid_t pid;

	while (child->pid && (pid = waitpid(-1, &status, flags)) > 0) {
		if (pid != child->pid)
			continue;
		child->status = WIFEXITED(status) ? WEXITSTATUS(status) :
						    128 + WTERMSIG(status);
		child->pid = 0;
		close(child->socket);
	}
	return !child->pid;
}

int child_release(struct child *child, struct error *err)
{
	int error;

	send(child->socket, "", 1, MSG_NOSIGNAL);
	if (read(child->socket, &error, sizeof(error)) != sizeof(error))
		return 0;
	reap(child, 0);
	return fail(err, "check its name, its permissions and PATH",
		    "cannot run '%s' (%s)", child->program, strerror(error));
}

int child_run(struct child *child, char *const argv[], struct error *err)
{
	if (child_fork(child, argv, err) || child_release(child, err))
		return -1;
	reap(child, 0);
	return child->status;
}

bool child_ended(struct child *child)
{
	return reap(child, WNOHANG);
}

bool child_left_orphans(void)
{
	pid_t pid;

	while ((pid = waitpid(-1, NULL, WNOHANG)) > 0)
		;
	return !pid;
}

void signal_children(pid_t parent, int number, bool and_descendants)
{
	char path[64], word[16];
	FILE *children;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/children", parent,
		 parent);
	children = fopen(path, "re");
	if (!children)
		return;
	while (fscanf(children, "%15s", word) == 1) {
		pid_t child = (pid_t)strtol(word, NULL, 10);

		kill(child, number);
		if (and_descendants)
			signal_children(child, number, true);
	}
	fclose(children);
}

void child_end(struct child *child, int signal)
{
	uint64_t deadline = now_ns() + GRACE_NS;

	if (child_ended(child))
		return;
	kill(child->pid, signal);
	while (!child_ended(child) && now_ns() < deadline)
		usleep(10000);
	if (child->pid) {
		notice("'%s' has not ended after 3 s, so it is killed",
		       child->program);
		kill(child->pid, SIGKILL);
		reap(child, 0);
	}
	/* Each generation becomes ours in turn, so its ids cannot be reused meanwhile. */
	for (int round = 0; round < 10 && child_left_orphans(); round++) {
		signal_children(getpid(), SIGTERM, false);
		usleep(50000);
	}
}
