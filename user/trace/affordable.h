/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_AFFORDABLE_H
#define TRACE_AFFORDABLE_H

/* What "--timing auto" makes of the breakpoints that it has calibrated. */

#include "model/clock.h"
#include "trace/session.h"

/* The share of the stores that dear breakpoints time. */
#define AFFORDABLE_FRACTION 0.02

enum breakpoint_use {
	TIME_EVERY_STORE,
	TIME_A_FRACTION,
	TIME_OTHERWISE,
};

/* Fills in @why unless every store is to be timed. @details is --stacks or --slow. */
enum breakpoint_use weigh_breakpoints(const struct calibration *cost,
				      enum clock_kind clock, bool details,
				      struct error *why);

#endif
