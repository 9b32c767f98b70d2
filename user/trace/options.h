/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_OPTIONS_H
#define TRACE_OPTIONS_H

#include "model/series.h"
#include "trace/capture/request.h"
#include "trace/target.h"

#define MAX_DEBUGINFO 16

struct trace_options {
	struct target target;
	const char *engine; /* NULL for all */
	/* The operations that --op names, a bit for each row of the table; 0 for the default. */
	uint32_t ops;
	bool counts_only, stacks;
	bool always_on; /* --textfile: it runs beside production work */
	uint64_t slow_ns, sample_ns; /* or 0 */
	bool sampling_is_given; /* or else the session chooses a period */
	double fraction; /* of the stores that are timed; 0 for all */
	const char *debuginfo[MAX_DEBUGINFO + 1]; /* ends with NULL */
	/* The sources that --timing and --probe name; NULL takes the best that works. */
	const char *timing_source, *function_source;
	struct capture_request *capture; /* for one run; or NULL */
};

#endif
