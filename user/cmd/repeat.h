/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_REPEAT_H
#define CMD_REPEAT_H

#include "cmd/record_options.h"

/* Carries out "record --repeat". Returns the exit status. */
int record_repeatedly(const struct record_options *options);

#endif
