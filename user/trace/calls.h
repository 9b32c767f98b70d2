/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CALLS_H
#define TRACE_CALLS_H

/* Attaches the programs of CALL_PROBES(), by fentry or by kprobe. */

#include "trace/probe.h"

struct call_site {
	char programs[32]; /* the name given to CALL_PROBES() */
	char function[80];
};

/*
 * Loads the probe's open object, calibrates it with its "idle" programs, and
 * attaches it to @sites.
 */
int calls_attach(struct probe *probe, const struct call_site *sites,
		 size_t count, struct error *err);

/* Adds the losses and limits that all such probes have. */
void calls_finish(struct probe *probe, struct recording *rec);

#endif
