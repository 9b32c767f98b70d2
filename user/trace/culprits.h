/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CULPRITS_H
#define TRACE_CULPRITS_H

/* Reads what --stacks and --slow have collected. */

#include "trace/domains.h"
#include "trace/symbols/debuginfo.h"

struct culprit_sources {
	struct probe **probes;
	size_t nr_probes;
	struct debuginfo *debuginfo;
	struct domain_watch *domains;
	uint64_t started_ns;
};

/* After the probes' last read. */
void culprits_read(const struct culprit_sources *from, struct recording *rec);

#endif
