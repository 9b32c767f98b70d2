// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/phrase.h"
#include "files/infile.h"
#include "process/child.h"
#include "replay/watched.h"

#define LOOK_EVERY_US 10000
/* A source that prints in a loop must not fill the memory. */
#define MAX_OUTPUT_BYTES (1 << 20)

pid_t watched_fork(struct watched *child, struct error *err)
{
	/* If it is inherited as ignored, no status could be had. */
	signal(SIGCHLD, SIG_DFL);
	fflush(NULL);
	child->output = memfd_create("output", MFD_CLOEXEC);
	child->pid = child->output < 0 ? -1 : fork();
	if (child->pid < 0)
		return cannot_start("the replay", err);
	if (child->pid)
		return child->pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	dup2(child->output, STDOUT_FILENO);
	dup2(child->output, STDERR_FILENO);
	return 0;
}

void watched_limit_output(void)
{
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE,
		  &(struct rlimit){ MAX_OUTPUT_BYTES, MAX_OUTPUT_BYTES });
}

static uint64_t cpu_ns_of(pid_t pid)
{
	struct timespec used = {};
	clockid_t clock;

	if (!clock_getcpuclockid(pid, &clock))
		clock_gettime(clock, &used);
	return used.tv_sec * NSEC_PER_SEC + used.tv_nsec;
}

/* By CPU time, so that a busy machine or a stopped job is no hang. */
static bool hangs(const struct watched *child, int *status)
{
	uint64_t beats = 0, since_ns = 0;

	while (!waitpid(child->pid, status, WNOHANG)) {
		uint64_t cpu_ns = cpu_ns_of(child->pid);

		if (child->progress->beats != beats) {
			beats = child->progress->beats;
			since_ns = cpu_ns;
		} else if (cpu_ns > since_ns + child->patience_ns) {
			kill(child->pid, SIGKILL);
			waitpid(child->pid, status, 0);
			return true;
		}
		usleep(LOOK_EVERY_US);
	}
	return false;
}

struct fault watched_wait(struct watched *child)
{
	const struct progress *progress = child->progress;
	struct fault fault = {};
	int status = 0;

	if (hangs(child, &status))
		fault.what = phrase("hung for %.0f s of CPU time",
				    (double)child->patience_ns / NSEC_PER_SEC);
	else if (WIFSIGNALED(status))
		fault.what =
			phrase("crashed (%s)", strsignal(WTERMSIG(status)));
	else if (*progress->fault)
		fault.what = phrase("went wrong (%.*s)",
				    (int)sizeof(progress->fault),
				    progress->fault);
	else if (WEXITSTATUS(status))
		fault.what = "was stopped with the report above";
	lseek(child->output, 0, SEEK_SET);
	fault.output = read_text_and_close(child->output);
	return fault;
}
