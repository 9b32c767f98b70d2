// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process/child.h"
#include "process/orphans.h"
#include "process/supervisor.h"

/* For cleaning up, before SIGKILL takes the place of SIGTERM */
#define GRACE_NS (30 * NSEC_PER_SEC)

sigset_t stop_signals(void)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGTERM };
	struct sigaction action;
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (!sigaction(signals[i], NULL, &action) &&
		    action.sa_handler != SIG_IGN)
			sigaddset(&set, signals[i]);
	return set;
}

/*
 * The signal is repeated, for processes that were being forked when it was
 * last sent. One that is cleaning up ignores it.
 */
static void end_descendants(pid_t child)
{
	uint64_t deadline = now_ns() + GRACE_NS;

	/* The kernel may have no lists of children. */
	kill(child, SIGTERM);
	while (children_are_running()) {
		signal_descendants(getpid(),
				   now_ns() < deadline ? SIGTERM : SIGKILL);
		usleep(50000);
	}
}

/* Returns a status as waitpid() does: the child's, or that of a stop signal. */
static int await_end(pid_t child, const sigset_t *awaited)
{
	int number, status;
	pid_t pid;

	for (;;) {
		number = sigwaitinfo(awaited, NULL);
		if (number > 0 && number != SIGCHLD) {
			end_descendants(child);
			return W_EXITCODE(0, number);
		}
		while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
			if (pid == child)
				return status;
	}
}

/* rm inherits our blocked stop signals, so that none cuts it short. */
static _Noreturn void clean_up_and_end(int status, const char *scratch_folder)
{
	char *rm[] = { "rm", "-rf", "--", (char *)scratch_folder, NULL };
	struct error err;

	if (scratch_folder && child_run(&(struct child){}, rm, &err) < 0)
		error_print(&err);
	if (WIFSIGNALED(status))
		die_of(WTERMSIG(status));
	_exit(WEXITSTATUS(status));
}

int supervisor_start(const char *scratch_folder)
{
	sigset_t awaited = stop_signals(), original;
	pid_t parent = getpid(), child;

	sigaddset(&awaited, SIGCHLD);
	/* Inherited as ignored, it would throw the exit status away. */
	signal(SIGCHLD, SIG_DFL);
	/* Orphans come to us, and so stay among our descendants. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	sigprocmask(SIG_BLOCK, &awaited, &original);

	child = fork();
	if (child > 0)
		clean_up_and_end(await_end(child, &awaited), scratch_folder);
	sigprocmask(SIG_SETMASK, &original, NULL);
	if (child < 0)
		return -1;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(1);
	signal(SIGTERM, SIG_DFL);
	return 0;
}
