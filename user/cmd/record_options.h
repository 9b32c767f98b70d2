/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_RECORD_OPTIONS_H
#define CMD_RECORD_OPTIONS_H

#include "cmd/options.h"
#include "trace/tracer.h"

struct record_options {
	struct trace_options trace;
	uint64_t duration_ns, interval_ns; /* 0 for none */
	uint64_t repeat; /* 0 for one run into a file */
	bool untraced, as_invoker, reports_in_full;
	int64_t layout; /* -1 for none */
	const char *rate; /* the pattern, or NULL */
	const char *textfile; /* or NULL */
	const char *output; /* or NULL */
	const char *capture; /* or NULL */
	uint64_t capture_limit; /* in bytes */
	char **command; /* or NULL */
	int command_output; /* a descriptor; 0 for our standard output */
};

/* Returns -1 to go on and record, else the exit status. @own_help may be NULL. */
int record_options_parse(int argc, char **argv, const char *own_help,
			 struct record_options *options);

/* The "then" of a row for --op. Its context is the uint32_t of trace_options.ops. */
int add_operations(const struct option_row *row, const char *value,
		   struct error *err);

/* The "then" of a row for --rate. */
int check_rate_pattern(const struct option_row *row, const char *value,
		       struct error *err);

#endif
