// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "process/child.h"
#include "replay/check.h"

#define LEAST_PATIENCE_NS (2 * NSEC_PER_SEC)
#define PATIENCE_NS_FOR_A_RANGE 5000
#define SANITIZER_SLOWDOWN 5
/* Beyond one node for each range, which no working tree comes near. */
#define SPARE_NODES (1 << 20)
/* Each further play finds the faulty store among so many times fewer. */
#define CHECKS_TO_NARROW 64
#define EXIT_NOT_RUN 127

uint64_t patience_ns_for(const struct steps *steps)
{
	return LEAST_PATIENCE_NS +
	       PATIENCE_NS_FOR_A_RANGE *
		       (steps->peak.ranges + steps->most_in_bulk);
}

static size_t check_size(const struct steps *steps)
{
	return sizeof(struct check) + steps->count;
}

static int run_checker(struct checking *checking, struct error *err)
{
	const char *program = checking->source->checker;
	const struct steps *steps = checking->steps;
	struct check *check = checking->check;
	pid_t pid;

	*check = (struct check){
		.setup.nr_trees = steps->nr_trees,
		.setup.node_limit =
			steps->peak.ranges + steps->most_in_bulk + SPARE_NODES,
		.nr_steps = steps->count,
		.peak_step = steps->peak.step,
		.suspect = check->suspect,
	};
	checking->child = (struct watched){
		&check->progress,
		.patience_ns =
			patience_ns_for(steps) *
			(checking->source->validates ? SANITIZER_SLOWDOWN : 1)
	};
	pid = watched_fork(&checking->child, err);
	if (pid)
		return pid < 0 ? -1 : 0;
	watched_limit_output();
	dup2(steps->fd, STDIN_FILENO);
	dup2(checking->fd, STDOUT_FILENO);
	execl(program, program, NULL);
	fputs(strerror(errno), stderr);
	_exit(EXIT_NOT_RUN);
}

int checking_start(struct checking *checking, struct error *err)
{
	size_t size = check_size(checking->steps);
	void *memory = MAP_FAILED;

	checking->fd = memfd_create("check", MFD_CLOEXEC);
	if (checking->fd >= 0 && !ftruncate(checking->fd, (off_t)size))
		memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED,
			      checking->fd, 0);
	if (memory == MAP_FAILED)
		return cannot_start("the replay", err);
	checking->check = memory;
	return run_checker(checking, err);
}

/* A whole tree is checked only now and then, so the fault may lie some steps back. */
static bool narrow_suspicion(struct check *check)
{
	uint32_t span = check->progress.step - check->first_unchecked;

	if (!check->is_checking || !span || check->suspect.stride == 1)
		return false;
	check->suspect.tree = check->checked_tree;
	check->suspect.from = check->first_unchecked;
	check->suspect.stride = MAX(
		1, MIN(span, check->suspect.stride ?: span) / CHECKS_TO_NARROW);
	return true;
}

int checking_finish(struct checking *checking, struct error *err)
{
	struct check *check = checking->check;
	struct fault fault = watched_wait(&checking->child);

	if (fault.what && !check->progress.beats)
		return fail(
			err,
			"free some memory, or set MAPLESCOPE_CACHE to a folder from which programs may run",
			"cannot start %s (%.200s%.200s)",
			checking->source->checker, check->progress.fault,
			fault.output);
	/* A fault that does not come again stays as it was first seen. */
	while (fault.what) {
		checking->fault = fault;
		checking->faulty_place = check->progress;
		if (!narrow_suspicion(check))
			break;
		if (run_checker(checking, err))
			return -1;
		fault = watched_wait(&checking->child);
	}
	return 0;
}

void checking_free(struct checking *checking)
{
	if (checking->check)
		munmap(checking->check, check_size(checking->steps));
	if (checking->fd > 0)
		close(checking->fd);
}
