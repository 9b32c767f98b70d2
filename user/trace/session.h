/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_SESSION_H
#define TRACE_SESSION_H

#include "bpf/shared.h"
#include "model/series.h"
#include "module/control.h"
#include "trace/kprobes.h"
#include "trace/options.h"

struct object;

/* What a probe reads for no work. */
struct calibration {
	bool done;
	uint64_t ns;
};

/* What the objects of one recording have in common. */
struct session {
	struct kernel_features kernel;
	bool preemptible; /* see preemption.h */
	enum kprobe_kind kprobe_kind;
	struct config config;
	struct shared *shared;
	int shared_fd;
	int cgroup_fd; /* or -1 */
	int nr_cpus; /* possible ones */
	double fraction; /* of the time that is in windows */
	/* Calls whose return the kernel says it withheld, and which are counted so. */
	uint64_t returns_withheld;
	struct control control;
	struct error why_no_module;
	/* Probes of one source cost the same, so only the first is measured. */
	struct calibration calibrations[NR_SOURCE_KINDS];
};

/* Checks the kernel and makes the shared map. Close it even if this fails. */
int session_open(struct session *session, const struct trace_options *options,
		 struct error *err);
void session_close(struct session *session);

/* Attaches @follower, if the target is a cgroup, or a process and its descendants. */
int session_follow(struct session *session, struct object *follower,
		   struct error *err);
/* Whether the kernel has withheld an event that @follower needed. */
bool session_lost_track(const struct session *session, struct object *follower);

#endif
