/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_RECORD_OPTIONS_H
#define CMD_RECORD_OPTIONS_H

#include "trace/tracer.h"

struct record_options {
	struct trace_options trace;
	uint64_t duration_ns, interval_ns; /* 0 for none */
	bool untraced, as_invoker;
	int64_t layout; /* -1 for none */
	const char *textfile; /* or NULL */
	const char *output; /* or NULL */
	char **command; /* or NULL */
};

/* Returns -1 to go on and record, else the exit status. @own_help may be NULL. */
int record_options_parse(int argc, char **argv, const char *own_help,
			 struct record_options *options);

#endif
