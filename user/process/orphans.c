// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process/orphans.h"
#include "process/pids.h"

static struct pids earlier_children;

void orphans_adopt(void)
{
	static bool has_run;

	if (!has_run)
		earlier_children = children_of(getpid());
	has_run = true;
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

int orphans_fork_unrelated(void)
{
	/* The kernel then reaps the go-between itself, and drops its CPU time. */
	sighandler_t on_sigchld = signal(SIGCHLD, SIG_IGN);
	pid_t go_between;

	prctl(PR_SET_CHILD_SUBREAPER, 0);
	go_between = fork();
	if (!go_between) {
		if (fork())
			_exit(0);
		return 0;
	}
	if (go_between > 0)
		waitpid(go_between, NULL, 0);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	signal(SIGCHLD, on_sigchld);
	return 1;
}

void orphans_exclude(pid_t pid)
{
	if (getpid() == 1)
		*APPEND(earlier_children.items, earlier_children.count) = pid;
}

static bool is_orphan(pid_t child)
{
	return !pids_have(&earlier_children, child);
}

bool children_are_running(void)
{
	pid_t pid;

	while ((pid = waitpid(-1, NULL, WNOHANG)) > 0)
		;
	return !pid;
}

bool orphans_exist(void)
{
	bool found = children_are_running();
	struct pids children;

	if (!found || !earlier_children.count)
		return found;
	children = children_of(getpid());
	found = false;
	for_each_in(child, children.items, children.count)
		found |= is_orphan(*child);
	free(children.items);
	return found;
}

/* Each generation becomes ours in turn, so its ids cannot be reused meanwhile. */
void orphans_signal(int number)
{
	struct pids children = children_of(getpid());

	for_each_in(child, children.items, children.count)
		if (is_orphan(*child))
			kill(*child, number);
	free(children.items);
}

bool orphans_end(uint64_t grace_ns)
{
	uint64_t start = now_ns();

	while (orphans_exist()) {
		uint64_t waited = now_ns() - start;

		if (waited > 2 * grace_ns)
			return false;
		orphans_signal(waited < grace_ns ? SIGTERM : SIGKILL);
		usleep(50000);
	}
	return true;
}

void signal_descendants(pid_t parent, int number)
{
	struct pids children = children_of(parent);

	for_each_in(child, children.items, children.count) {
		kill(*child, number);
		signal_descendants(*child, number);
	}
	free(children.items);
}
