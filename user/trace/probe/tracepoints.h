/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_TRACEPOINTS_H
#define TRACE_PROBE_TRACEPOINTS_H

/* The two sets of programs for the maple tracepoints: raw ones and classic ones. */

#include "trace/probe/probe.h"

struct tracepoint_programs {
	bool classic;
	struct bpf_program *on_write, *on_op;
	/* Only among the raw programs */
	struct bpf_program *calibration_begin, *calibration_end;
};

/* Opens the probe's object, and finds the programs that its configuration needs. */
int tracepoints_open(struct probe *probe, bool classic, unsigned int nr_tallies,
		     struct tracepoint_programs *programs, struct error *err);
/* Attaches on_write and on_op. Returns -1 and sets errno. */
int tracepoints_attach(struct probe *probe,
		       const struct tracepoint_programs *programs);

/* Whether the tracepoints time stores, besides counting them. */
bool tracepoints_time_stores(const struct session *session);

/* Adds one program to those that are attached, for a few hundred stores. */
int tracepoints_exercise_with(struct probe *probe, struct bpf_program *program);

struct raw_check {
	bool preemptible; /* so classic programs must replace them */
	/* What raw programs read for no work, and for a node store's prelude. */
	struct calibration cost, prelude;
};

/* Runs raw programs to learn about them. If that fails, it finds nothing. */
struct raw_check tracepoints_check_raw(struct session *session);

#endif
