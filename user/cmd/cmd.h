/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_CMD_H
#define CMD_CMD_H

#include <getopt.h>

#include "base/error.h"

#define EXIT_USAGE 2

struct command {
	const char *name;
	const char *summary;
	/* argv[0] is the command's name. Returns the exit status. */
	int (*run)(int argc, char **argv);
};

/*
 * getopt_long() with this program's messages. It returns '?' after saying what
 * is wrong. @shorts starts with ":", or "+:" to stop at the first operand.
 */
int next_option(int argc, char **argv, const char *shorts,
		const struct option *longs);

extern const struct option only_help[];

/* The exit status for the option 'h', whose @help it prints, or for '?'. */
int help_or_usage(int option, const char *help);

/* Both say what is wrong with the command line and return EXIT_USAGE. */
int usage_error(const char *command, const char *fmt, ...) PRINTF_LIKE(2, 3);
int bad_value(const struct error *err);

int cmd_ab(int argc, char **argv);
int cmd_bench(int argc, char **argv);
int cmd_carry(int argc, char **argv);
int cmd_compare(int argc, char **argv);
int cmd_doctor(int argc, char **argv);
int cmd_export(int argc, char **argv);
int cmd_merge(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_selftest(int argc, char **argv);
int cmd_sweep(int argc, char **argv);
int cmd_top(int argc, char **argv);
int cmd_vm(int argc, char **argv);

#endif
