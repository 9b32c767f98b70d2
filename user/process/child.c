// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "files/invoker.h"
#include "process/child.h"
#include "process/orphans.h"

/* What the child sends when it is ready. */
struct ready {
	uint64_t cpu_ns;
	int64_t padding; /* from padding_prepare() */
};

static uint64_t own_cpu_ns(void)
{
	struct timespec used = {};

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return used.tv_sec * NSEC_PER_SEC + used.tv_nsec;
}

static uint64_t timeval_ns(struct timeval time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_usec * 1000;
}

/* If the parent dies first, the socket closes and the command never runs. */
static _Noreturn void await_and_exec(const struct child *child, int socket,
				     char *const argv[])
{
	/* First, as it has use for the privilege that the next line gives up. */
	struct ready ready = { .padding = child->is_padded ? padding_prepare() :
							     -1 };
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
	if (child->start_state)
		start_state_restore(child->start_state);
	ready.cpu_ns = own_cpu_ns();
	send(socket, &ready, sizeof(ready), MSG_NOSIGNAL);
	if (read(socket, &go, 1) != 1)
		_exit(1);
	if (ready.padding >= 0)
		close((int)ready.padding);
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

static void finish_padding(struct child *child)
{
	struct padding_totals totals = padding_finish(child->padder);

	child->padder = NULL;
	child->padded_vmas = totals.vmas;
	child->cpu_before_ns += totals.cpu_ns;
}

static bool reap(struct child *child, int flags)
{
	struct rusage usage;
	uint64_t cpu_ns;
	int status;
	pid_t pid;

	while (child->pid && (pid = wait4(-1, &status, flags, &usage)) > 0) {
		if (pid != child->pid)
			continue;
		child->status = WIFEXITED(status) ? WEXITSTATUS(status) :
						    128 + WTERMSIG(status);
		if (child->padder)
			finish_padding(child);
		cpu_ns =
			timeval_ns(usage.ru_utime) + timeval_ns(usage.ru_stime);
		child->cpu_ns = cpu_ns - MIN(cpu_ns, child->cpu_before_ns);
		child->pid = 0;
		close(child->socket);
	}
	return !child->pid;
}

/* Waits until it is ready, so that no recording holds its preparations. */
static int await_ready(struct child *child, struct error *err)
{
	struct ready ready = { .padding = -ESRCH };

	(void)!read(child->socket, &ready, sizeof(ready));
	child->cpu_before_ns = ready.cpu_ns;
	if (!child->is_padded)
		return 0;
	child->padder = padding_start(child->pid, (int)ready.padding,
				      child->padding, err);
	if (child->padder)
		return 0;
	kill(child->pid, SIGKILL);
	reap(child, 0);
	return -1;
}

int child_fork(struct child *child, char *const argv[], struct error *err)
{
	int ends[2];
	pid_t pid = -1;

	/* Inherited as ignored, it would throw the exit status away. */
	signal(SIGCHLD, SIG_DFL);
	orphans_adopt();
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
	return await_ready(child, err);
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

int child_wait(struct child *child)
{
	reap(child, 0);
	return child->status;
}

int child_run(struct child *child, char *const argv[], struct error *err)
{
	if (child_fork(child, argv, err) || child_release(child, err))
		return -1;
	return child_wait(child);
}

bool child_ended(struct child *child)
{
	return reap(child, WNOHANG);
}

bool child_ends_within(struct child *child, uint64_t ns)
{
	uint64_t deadline = now_ns() + ns;

	while (!child_ended(child) && now_ns() < deadline)
		usleep(10000);
	return !child->pid;
}

void child_end(struct child *child, int signal)
{
	if (child_ended(child))
		return;
	kill(child->pid, signal);
	if (!child_ends_within(child, CHILD_GRACE_NS)) {
		notice("'%s' has not ended after 3 s, so it is killed",
		       child->program);
		kill(child->pid, SIGKILL);
		reap(child, 0);
	}
	for (int round = 0; round < 10 && orphans_exist(); round++) {
		orphans_signal(SIGTERM);
		usleep(50000);
	}
}

void die_of(int signal_number)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, signal_number);
	signal(signal_number, SIG_DFL);
	raise(signal_number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	_exit(128 + signal_number);
}
