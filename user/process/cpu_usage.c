// SPDX-License-Identifier: GPL-2.0-only
#include <glob.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/phrase.h"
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

/* Each thread has a list of its own. */
static void list_children(const char *pid, struct strlist *children)
{
	glob_t lists = {};

	glob(phrase("/proc/%s/task/*/children", pid), 0, NULL, &lists);
	for_each_in(path, lists.gl_pathv, lists.gl_pathc)
		strlist_split(children, read_text(*path) ?: "", " \n");
	globfree(&lists);
}

static uint64_t own_ns(const char *pid)
{
	struct timespec used = {};
	clockid_t clock;

	if (!clock_getcpuclockid((pid_t)strtol(pid, NULL, 10), &clock))
		clock_gettime(clock, &used);
	return used.tv_sec * NSEC_PER_SEC + used.tv_nsec;
}

/* Of the children that another process has reaped, the kernel tells only ticks. */
static uint64_t reaped_by_ns(const char *pid)
{
	const char *stat = read_text(phrase("/proc/%s/stat", pid)) ?: "";
	AUTO_FREE struct strlist fields = {};

	strlist_split(&fields, strrchr(stat, ')') ?: "", ") ");
	if (fields.count <= STAT_CSTIME)
		return 0;
	return (strtoull(fields.items[STAT_CUTIME], NULL, 10) +
		strtoull(fields.items[STAT_CSTIME], NULL, 10)) *
	       (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
}

/* Of the descendants of @pid that are running, or have ended but are not reaped. */
static uint64_t unreaped_ns(const char *pid, const struct strlist *left_out)
{
	AUTO_FREE struct strlist children = {};
	uint64_t ns = 0;

	list_children(pid, &children);
	for_each_in(child, children.items, children.count)
		if (!strlist_has(left_out, *child))
			ns += own_ns(*child) + reaped_by_ns(*child) +
			      unreaped_ns(*child, left_out);
	return ns;
}

void cpu_usage_start(struct cpu_usage *usage)
{
	*usage = (struct cpu_usage){ .reaped_ns = reaped_children_ns() };
	list_children("self", &usage->earlier_children);
}

/* The command's orphans have become our children; see orphans_adopt(). */
uint64_t cpu_usage_finish(struct cpu_usage *usage)
{
	uint64_t ns = reaped_children_ns() - usage->reaped_ns +
		      unreaped_ns("self", &usage->earlier_children);

	strlist_free(&usage->earlier_children);
	return ns;
}
