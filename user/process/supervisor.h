/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_SUPERVISOR_H
#define PROCESS_SUPERVISOR_H

#include <signal.h>

/*
 * Forks, and returns 0 in the child, which does the work. The parent stays as
 * its supervisor, and ends as the child does. On a stop signal it ends the child
 * and all that this has started, and then dies of that signal. Either way it
 * first removes @scratch_folder, unless that is NULL.
 *
 * A shell script cannot do so for itself: bash acts on no trap while a command
 * runs, and without a trap it forgets a Ctrl-C if the command exits normally.
 *
 * Returns -1 with errno if it cannot fork.
 */
int supervisor_start(const char *scratch_folder);

/* SIGHUP, SIGINT and SIGTERM, but for any that is ignored, as under nohup. */
sigset_t stop_signals(void);

#endif
