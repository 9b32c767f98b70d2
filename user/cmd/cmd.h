/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_CMD_H
#define CMD_CMD_H

#include "cmd/options.h"

/* What "git bisect run" takes for a commit that cannot be tested. */
#define EXIT_CANNOT_TELL 125
/* The most runs, and the most layouts: file names have four digits for each. */
#define MAX_REPEATS 10000

/* argv[0] is the command's name. Each returns the exit status. */
int cmd_ab(int argc, char **argv);
int cmd_bench(int argc, char **argv);
int cmd_build(int argc, char **argv);
int cmd_cache(int argc, char **argv);
int cmd_carry(int argc, char **argv);
int cmd_compare(int argc, char **argv);
int cmd_doctor(int argc, char **argv);
int cmd_export(int argc, char **argv);
int cmd_merge(int argc, char **argv);
int cmd_record(int argc, char **argv);
int cmd_replay(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_selftest(int argc, char **argv);
int cmd_sweep(int argc, char **argv);
int cmd_top(int argc, char **argv);
int cmd_vm(int argc, char **argv);

#endif
