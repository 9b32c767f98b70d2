/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CULPRITS_H
#define TRACE_CULPRITS_H

/* Reads what --stacks and --slow have collected. */

#include "trace/probe/probe.h"
#include "trace/symbols/debuginfo.h"

struct culprit_input {
	struct probe **probes;
	size_t nr_probes;
	struct debuginfo *debuginfo;
	uint64_t started_ns;
};

/* After the probes' last read. */
void culprits_read(const struct culprit_input *from, struct recording *rec);

#endif
