/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_DETAILS_H
#define MODEL_DETAILS_H

/* Who caused the events, and why some were slow: --stacks and --slow. */

#include "model/domain.h"

/* A stack or a process, and what it spent on one series. */
struct culprit {
	struct series_key key;
	struct spent spent;
	struct call_stack stack;
	uint64_t pid;
	char *comm; /* NULL for a stack */
};

/* What the CPU was running. A newer maplescope may record other contexts. */
#define CONTEXT_TASK "task"
#define CONTEXT_SOFTIRQ "softirq"
#define CONTEXT_INTERRUPT "interrupt"

struct slow_event {
	struct series_key key;
	uint64_t at_ns, ns, wait_ns, cpu, pid;
	char *comm;
	char *context;
	char *arguments; /* such as "64 pages, limit 0xfffff, domain 1" */
	struct call_stack stack;
	json_t *unknown;
};

struct details {
	struct culprit *culprits;
	size_t nr_culprits;
	/* A tsearch() tree of the first @nr_indexed culprits, to find equal ones. */
	void *index;
	size_t nr_indexed;
	uint64_t slow_ns; /* the threshold, or 0 */
	struct slow_event *slow;
	size_t nr_slow;
	struct iova_domain_report *domains;
	size_t nr_domains;
};

void details_free(struct details *details);

/* Takes over @culprit's memory, and adds it to an equal one if there is one. */
void details_add_culprit(struct details *details, struct culprit *culprit);

/* The costliest culprits and the slowest events first. */
void details_sort(struct details *details);

/* Drops all but those of matching series. */
void details_keep(struct details *details, const char *pattern);

/*
 * Moves everything from @from, and leaves the culprits unsorted. Returns the
 * number of slow events that there was no room for.
 */
size_t details_merge(struct details *into, struct details *from);

#endif
