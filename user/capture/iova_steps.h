/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CAPTURE_IOVA_STEPS_H
#define CAPTURE_IOVA_STEPS_H

/* A capture's IOVA calls in memory, as the steps that a player takes. */

#include "base/strlist.h"
#include "capture/reader.h"
#include "kmod/uapi.h"

/* A zeroed one is empty. */
struct iova_steps {
	struct ms_iova_step *all;
	uint32_t count;
	uint32_t nr_domains, nr_ranges; /* above every index in a step */
	uint32_t nr_cpus; /* that the capture names; steps number them from 0 */
	uint32_t nr_calls; /* allocations and frees */

	uint64_t held_ranges, partial_domains, lost_calls;
	bool is_full;

	struct iova_loading *loading; /* for iova_steps.c alone */
};

/* For capture_read(), with the steps as its context. */
iova_visitor iova_steps_add;
/* Reads only the calls of a capture, which must have some. Free @steps either way. */
int iova_steps_load(struct iova_steps *steps, const char *path,
		    struct error *err);
void iova_steps_free(struct iova_steps *steps);

/* Adds a phrase for each reason why a replay may differ from what the kernel did. */
void iova_steps_doubts(const struct iova_steps *steps, struct strlist *doubts);

#endif
