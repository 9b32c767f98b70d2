/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_FOOTPRINT_H
#define MODEL_FOOTPRINT_H

#include "model/series.h"

/* The memory that a workload's trees took in one engine, or in a replay. */
struct footprint {
	char engine[NAME_SIZE];
	uint64_t nodes_allocated; /* over the whole workload, used or not */
	/* At the peak, of all the trees together: */
	uint64_t live_nodes, live_bytes;
	uint64_t leaf_slots,
		leaf_slots_used; /* a gap between ranges uses one too */
	uint64_t height; /* of the tallest */
	json_t *unknown;
};

#endif
