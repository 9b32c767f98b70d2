/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CALLS_H
#define TRACE_CALLS_H

/* Attaches the programs of CALL_PROBES(), by fentry or by kprobe. */

#include "trace/probe.h"

#define MAX_CALL_SITES 12

struct call_site {
	char programs[32]; /* the name given to CALL_PROBES() */
	char function[80];

	/* The rest is filled in by attaching. */
	struct bpf_link *return_link;
	uint64_t missed_at_start;
	/*
	 * A call is counted at its return. These are the returns that the kernel
	 * says it withheld: calls whose number is known, but not their outcome.
	 */
	uint64_t missed;
};

struct call_probe {
	struct probe probe;
	struct call_site sites[MAX_CALL_SITES];
	size_t nr_sites;
	bool stopped;
};

/*
 * Loads the probe's open object, calibrates it with its "idle" programs, and
 * attaches it to its sites.
 */
int calls_attach(struct call_probe *self, struct error *err);

/* For the struct probe_ops of a struct call_probe. */
void calls_start(struct probe *probe);
void calls_stop(struct probe *probe);
void calls_finish(struct probe *probe, struct recording *rec);

/* Brings each site's missed calls up to date. */
void calls_read_missed(struct call_probe *self);

/* What to do about missed calls. */
const char *calls_remedy(const struct probe *probe);

#endif
