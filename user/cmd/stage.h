/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_STAGE_H
#define CMD_STAGE_H

/*
 * How a run in a guest tells "ab" where it is. STAGE_VARIABLE names a file in the
 * folder that both share, and a line is added to it as each stage or layout begins.
 *
 * Standard error would not do. The workload writes there too, and the guest would
 * still be sending the line down its serial port while the command runs.
 */

#include "base/base.h"

#define STAGE_VARIABLE "MAPLESCOPE_STAGES"

/* In the order in which a run goes through them */
enum stage {
	STAGE_PREPARING, /* has no line, as a run begins with it */
	STAGE_BOOTING, /* scripts/vm adds this line */
	STAGE_UNTRACED, /* once for each layout */
	STAGE_TRACED, /* likewise */
	STAGE_FINISHING,
	NR_STAGES
};

/* With its newline. */
const char *stage_line(enum stage stage);

/* Whether "ab" has asked for the lines. */
bool stages_are_watched(void);

/* Adds the line, if so. Call it only while the command is not running. */
void stage_begin(enum stage stage);

#endif
