/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_FOOTPRINT_H
#define MODEL_FOOTPRINT_H

#include "model/series.h"

/* The memory that a workload's trees took in one engine, or in a replay. */
struct footprint {
	char engine[NAME_SIZE];
	/* Over the whole workload, used or not; 0 if they could not be counted. */
	uint64_t nodes_allocated;
	/* Of all the trees together, at a replay's peak or at the end of a bench: */
	uint64_t live_nodes, live_bytes;
	uint64_t leaf_slots;
	uint64_t leaf_slots_used; /* a gap between ranges uses one too */
	uint64_t height; /* of the tallest */
	json_t *unknown;
};

struct recording;

#define for_each_footprint(rec, each) \
	for_each_in(each, (rec)->footprints, (rec)->nr_footprints)

/* NAN if there is no leaf. */
double footprint_fill_percent(const struct footprint *footprint);

struct footprint *footprints_find(const struct recording *rec,
				  const char *engine);
/*
 * For workloads that run one after another: allocations add up, and the higher
 * peak stays. @footprint has no unknown members.
 */
void footprints_add(struct recording *rec, const struct footprint *footprint);
/* The same for two recordings. An engine that either lacks is left out. */
void footprints_merge(struct recording *into, const struct recording *from);
/* Drops those of the engines that have no series. */
void footprints_drop_unused(struct recording *rec);
void footprints_free(struct recording *rec);

#endif
