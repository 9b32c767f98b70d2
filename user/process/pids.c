// SPDX-License-Identifier: GPL-2.0-only
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "process/pids.h"

bool pids_have(const struct pids *pids, pid_t pid)
{
	for_each_in(item, pids->items, pids->count)
		if (*item == pid)
			return true;
	return false;
}

static void read_pids(const char *path, struct pids *pids)
{
	FILE *list = fopen(path, "re");
	char word[16];

	if (!list)
		return;
	while (fscanf(list, "%15s", word) == 1)
		*APPEND(pids->items, pids->count) =
			(pid_t)strtol(word, NULL, 10);
	fclose(list);
}

/* Each thread has a list of its own. */
struct pids children_of(pid_t parent)
{
	struct pids children = {};
	glob_t lists = {};
	char pattern[64];

	snprintf(pattern, sizeof(pattern), "/proc/%d/task/*/children", parent);
	glob(pattern, 0, NULL, &lists);
	for_each_in(path, lists.gl_pathv, lists.gl_pathc)
		read_pids(*path, &children);
	globfree(&lists);
	return children;
}

uint64_t cpu_ns_of(pid_t pid)
{
	struct timespec used = {};
	clockid_t clock;

	if (!clock_getcpuclockid(pid, &clock))
		clock_gettime(clock, &used);
	return used.tv_sec * NSEC_PER_SEC + used.tv_nsec;
}
