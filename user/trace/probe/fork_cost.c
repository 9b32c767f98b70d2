// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bpf/vma_ops.h"
#include "trace/probe/fork_cost.h"

#define EXTRA_VMAS 1000
#define FORKS 5

static uint64_t thread_cpu_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* The CPU time of the quickest of a few forks, or 0 if one fails. */
static uint64_t time_fork(void)
{
	uint64_t best = UINT64_MAX;

	for (int i = 0; i < FORKS; i++) {
		uint64_t ns = thread_cpu_ns();
		/* With no flags, so that the child's end sends us no SIGCHLD. */
		pid_t child = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);

		if (!child)
			_exit(0);
		ns = thread_cpu_ns() - ns;
		if (child < 0)
			return 0;
		while (waitpid(child, NULL, __WALL) < 0 && errno == EINTR)
			;
		best = MIN(best, ns);
	}
	return best;
}

/* The same with EXTRA_VMAS more: pages whose protections alternate. */
static uint64_t time_larger_fork(void)
{
	size_t page = getpagesize(), size = EXTRA_VMAS * page;
	char *area =
		mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	bool failed = false;
	uint64_t ns;

	if (area == MAP_FAILED)
		return 0;
	for (size_t at = 0; at < size && !failed; at += 2 * page)
		failed = mprotect(area + at, page, PROT_READ);
	ns = failed ? 0 : time_fork();
	munmap(area, size);
	return ns;
}

/* What one more VMA adds to a fork, or 0 if that cannot be measured. */
static uint64_t cost_of_a_vma(void)
{
	uint64_t small = time_fork(), large = time_larger_fork();

	if (!small || large < small)
		return 0;
	return (large - small) * VMA_COST_UNITS_PER_NS / EXTRA_VMAS;
}

static bool stores_are_probed(struct session *session)
{
	return session_calibration(session, SOURCE_TRACEPOINT)->done ||
	       session_calibration(session, SOURCE_BREAKPOINT)->done ||
	       session_calibration(session, SOURCE_MODULE)->done;
}

void fork_cost_measure_bare(struct session *session)
{
	if (session->config.timing)
		session->bare_copied_vma_cost = cost_of_a_vma();
}

void fork_cost_measure_probed(struct session *session)
{
	uint64_t bare = session->bare_copied_vma_cost, probed;

	if (!bare || !stores_are_probed(session))
		return;
	probed = cost_of_a_vma();
	session->shared->copied_vma_cost = probed - MIN(probed, bare);
}
