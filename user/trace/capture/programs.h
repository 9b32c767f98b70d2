/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CAPTURE_PROGRAMS_H
#define TRACE_CAPTURE_PROGRAMS_H

/* Loads the programs of bpf/capture.bpf.c that a source needs, and attaches them. */

#include "bpf/capture_record.h"
#include "trace/probe/probe.h"

struct capture_programs {
	struct object object;
	struct probe *probe; /* of the running kernel's stores, or NULL */
	struct capture_state *state;
	int ring_fd;
	bool has_spares; /* see is_new_event() in bpf/capture_tasks.h */
};

/* Close @programs even if this fails. */
int capture_programs_attach(struct capture_programs *programs,
			    struct session *session, struct probe *probe,
			    struct error *err);
void capture_programs_close(struct capture_programs *programs);

/* A running total of the events, of any task, for which the kernel ran none of them. */
int64_t capture_programs_skipped(const struct capture_programs *programs);

#endif
