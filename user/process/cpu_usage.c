// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/phrase.h"
#include "base/strlist.h"
#include "files/infile.h"
#include "process/cpu_usage.h"

/* In /proc/PID/stat, counted from the field after the name */
enum {
	STAT_CUTIME = 13,
	STAT_CSTIME
};

/* The kernel splits the scheduler's exact total by ticks, so only the sum is exact. */
static uint64_t reaped_children_ns(void)
{
	struct rusage usage = {};

	getrusage(RUSAGE_CHILDREN, &usage);
	return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * NSEC_PER_SEC +
	       (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
}

/* Of the children that another process has reaped, the kernel tells only ticks. */
static uint64_t reaped_by_ns(pid_t pid)
{
	const char *stat = read_text(phrase("/proc/%d/stat", pid)) ?: "";
	AUTO_FREE struct strlist fields = {};

	strlist_split(&fields, strrchr(stat, ')') ?: "", ") ");
	if (fields.count <= STAT_CSTIME)
		return 0;
	return (strtoull(fields.items[STAT_CUTIME], NULL, 10) +
		strtoull(fields.items[STAT_CSTIME], NULL, 10)) *
	       (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
}

/* Of the descendants of @pid that are running, or have ended but are not reaped. */
static uint64_t unreaped_ns(pid_t pid, const struct pids *left_out)
{
	struct pids children = children_of(pid);
	uint64_t ns = 0;

	for_each_in(child, children.items, children.count)
		if (!pids_have(left_out, *child))
			ns += cpu_ns_of(*child) + reaped_by_ns(*child) +
			      unreaped_ns(*child, left_out);
	free(children.items);
	return ns;
}

void cpu_usage_start(struct cpu_usage *usage)
{
	usage->reaped_ns = reaped_children_ns();
	usage->earlier_children = children_of(getpid());
}

/* The command's orphans have become our children; see orphans_adopt(). */
uint64_t cpu_usage_finish(struct cpu_usage *usage)
{
	uint64_t ns = reaped_children_ns() - usage->reaped_ns +
		      unreaped_ns(getpid(), &usage->earlier_children);

	free(usage->earlier_children.items);
	return ns;
}
