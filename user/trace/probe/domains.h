/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_PROBE_DOMAINS_H
#define TRACE_PROBE_DOMAINS_H

/* Reports on IOVA domains, with their devices and the wait for their locks. */

#include "trace/probe/probe.h"

/* Uses fentry or kprobes as @iova does. What it cannot attach is only left out. */
struct domains *domains_attach(const struct probe *iova);
void domains_close(struct domains *domains);

/* Adds a report for each domain in @map, which is @iova's. */
void domains_read(const struct probe *iova, const struct bpf_map *map,
		  struct recording *rec);

#endif
