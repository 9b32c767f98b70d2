/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_ORPHANS_H
#define PROCESS_ORPHANS_H

/*
 * The processes that a command leaves running. A child that we had before any
 * command is none of them, such as the tee in "maplescope ... > >(tee log)".
 */

#include <sys/types.h>

#include "base/base.h"

/* Call it before a command is forked. Its orphans then become our children. */
void orphans_adopt(void);

/*
 * Forks a process that is no child of ours, so that it is never taken for an orphan
 * and its CPU time is never among our children's. Returns 0 in it, and 1 in us,
 * even if the fork has failed.
 */
int orphans_fork_unrelated(void);
/* Call it with that process's id. If we are init, it has come back to us after all. */
void orphans_exclude(pid_t pid);

/* The next three are for when the command has been reaped. */
bool orphans_exist(void);
void orphans_signal(int number);
/* Sends SIGTERM, and SIGKILL after @grace_ns. Returns whether they are all gone. */
bool orphans_end(uint64_t grace_ns);

/* Reaps the children that have ended, and says whether any at all is left. */
bool children_are_running(void);

/* Parents first, so that none takes its child's end for a failure. */
void signal_descendants(pid_t parent, int number);

#endif
