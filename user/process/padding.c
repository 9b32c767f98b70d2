// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "process/exec_filter.h"
#include "process/orphans.h"
#include "process/padder.h"
#include "process/padding.h"

#define QUERY_PERSONALITY 0xffffffff

int padding_prepare(void)
{
	int listener;

	/* Randomisation changes which VMAs have gaps between them, and a gap takes a slot. */
	if (personality(personality(QUERY_PERSONALITY) | ADDR_NO_RANDOMIZE) < 0)
		notice("warning: cannot turn address randomisation off (%s), so a layout may differ from run to run; allow the personality system call",
		       strerror(errno));
	/*
	 * File capabilities have cleared this, and so would keep the padder out.
	 * A process that lacks those capabilities is still refused.
	 */
	if (getuid() == geteuid())
		prctl(PR_SET_DUMPABLE, 1);
	listener = exec_filter_install();
	return listener < 0 ? -errno : listener;
}

static int cannot_filter(int error, struct error *err)
{
	if (error == EBUSY)
		return fail(
			err,
			"run it outside any other sweep, or container that intercepts system calls",
			"cannot pad the command, as it already has a seccomp listener");
	return fail(
		err,
		"use a kernel with CONFIG_SECCOMP_FILTER, and allow seccomp",
		"cannot pad the command, as a seccomp filter is refused (%s)",
		strerror(error));
}

/* Returns our copy of a descriptor that @pid has. */
static int copy_descriptor(pid_t pid, int theirs, struct error *err)
{
	int pidfd = (int)syscall(SYS_pidfd_open, pid, 0), ours;

	if (pidfd < 0)
		return fail(err, "raise the limit on open files",
			    "cannot pad the command (%s)", strerror(errno));
	ours = (int)syscall(SYS_pidfd_getfd, pidfd, theirs, 0);
	if (ours < 0)
		padder_cannot_trace(pid, "the command", err);
	close(pidfd);
	return ours;
}

/* Returns once the padder has attached to the command, or has failed to. */
static void start_padder(struct padder *padder, pid_t command, int listener)
{
	int ends[2];
	char none;

	if (pipe(ends))
		return;
	if (!orphans_fork_unrelated())
		padder_run(padder, command, listener);
	close(ends[1]);
	(void)!read(ends[0], &none, 1);
	close(ends[0]);
}

struct padder *padding_start(pid_t command, int prepared, uint64_t vmas_each,
			     struct error *err)
{
	int listener = prepared < 0 ? cannot_filter(-prepared, err) :
				      copy_descriptor(command, prepared, err);
	struct padder *padder;

	if (listener < 0)
		return NULL;
	padder = mmap(NULL, sizeof(*padder), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	padder = must(padder == MAP_FAILED ? NULL : padder);
	padder->vmas_each = vmas_each;
	start_padder(padder, command, listener);
	close(listener);
	if (padder->pid) {
		orphans_exclude(padder->pid);
		return padder;
	}
	if (padder->nr_warnings)
		*err = padder->warnings[0];
	else
		fail(err, "raise the limits on processes and open files",
		     "cannot start the process that pads the command");
	munmap(padder, sizeof(*padder));
	return NULL;
}

/* Every run of a sweep would give the same warnings. */
static void warn_once(const struct error *warning)
{
	static struct error *given;
	static size_t nr_given;

	for_each_in(earlier, given, nr_given)
		if (!strcmp(earlier->cause, warning->cause))
			return;
	*APPEND(given, nr_given) = *warning;
	notice("warning: %s; %s", warning->cause, warning->remedy);
}

struct padding_totals padding_finish(struct padder *padder)
{
	size_t count = __atomic_load_n(&padder->nr_warnings, __ATOMIC_ACQUIRE);
	struct padding_totals totals = padder->totals;

	for_each_in(warning, padder->warnings, count)
		warn_once(warning);
	munmap(padder, sizeof(*padder));
	return totals;
}

uint64_t padding_received(void)
{
	uint64_t page = getpagesize(), count = 0;
	unsigned char is_resident;

	/* It fails for a page that is not mapped. */
	while (!mincore((void *)(PADDING_START + count * page), page,
			&is_resident))
		count++;
	return count;
}
