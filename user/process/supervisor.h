/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PROCESS_SUPERVISOR_H
#define PROCESS_SUPERVISOR_H

/*
 * Runs a program as execv() would, but stays as its parent. On SIGHUP, SIGINT
 * or SIGTERM it ends the program and all that this has started, and then dies
 * of that signal.
 *
 * A shell script cannot do so for itself: bash acts on no trap while a command
 * runs, and without a trap it forgets a Ctrl-C if the command exits normally.
 *
 * Returns, with errno set, only if the program cannot be run. That may be in
 * the child, whose exit status then becomes the parent's.
 */
void supervise(char *const argv[]);

#endif
