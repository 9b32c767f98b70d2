/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_OVERHEAD_H
#define ANALYSIS_OVERHEAD_H

/* What the time that the probes added can fairly be set against. */

#include "model/recording.h"

enum overhead_kind {
	OVERHEAD_UNKNOWN,
	OVERHEAD_NO_EVENTS,
	/* @ratio is to the CPU time that the command would have taken without. */
	OVERHEAD_OF_COMMAND,
	/* What is left of its CPU time is less than the estimate can be trusted to. */
	OVERHEAD_MOST_OF_COMMAND,
	/* @ratio is to the recording's duration, and so a number of CPUs. */
	OVERHEAD_OF_CPUS,
	/* The estimate is more than the command's CPU time, or than all CPUs had. */
	OVERHEAD_EXCEEDS_COMMAND,
	OVERHEAD_EXCEEDS_MACHINE,
	/* The instruction clock leaps while the guest idles, so a duration is no measure. */
	OVERHEAD_ALONE,
};

struct overhead {
	enum overhead_kind kind;
	double ratio;
	bool lower_bound; /* events were lost */
	/* There is a command, but many of the events may be other tasks'. */
	bool beyond_command;
};

struct overhead overhead_of(const struct recording *rec);

#endif
