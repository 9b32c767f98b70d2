/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_DOMAINS_H
#define TRACE_PROBE_DOMAINS_H

/* Reports on IOVA domains, for --stacks and --slow. */

#include "trace/probe/probe.h"

/* What the names of an allocator's functions start with: "" for the kernel's own. */
struct allocator_prefixes {
	const char *of_slot[NR_ALLOCATOR_SLOTS];
	size_t count;
};

/* For the open step of an engine's IOVA probe. */
int domains_prepare(struct probe *iova, struct allocator_prefixes prefixes,
		    struct error *err);
/* For its attach_details step. What it cannot attach is only left out. */
void domains_attach(const struct probe *iova,
		    struct allocator_prefixes prefixes);

/* These are for all engines, and do nothing if no probe has been attached. */
void domains_start(struct session *session);
void domains_stop(struct session *session);
void domains_clear(struct session *session);
/* After the probes' last read: adds a report for each domain. */
void domains_read(const struct session *session, struct recording *rec);
void domains_close(struct session *session);

#endif
