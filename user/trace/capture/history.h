/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CAPTURE_HISTORY_H
#define TRACE_CAPTURE_HISTORY_H

/* Turns the ring's records into each tree's history, and writes that as a capture. */

#include "bpf/capture_record.h"
#include "capture/event.h"
#include "trace/capture/request.h"

struct history;

struct history_rules {
	/* As before 6.12: a path's event never stands for a store of its own. */
	bool every_store_is_entered;
	/* Some stores have no event, so RECORD_VMA_COUNT is compared with the others' result. */
	bool checks_vma_counts;
	const char *
		engine; /* the only one whose workloads' trees are kept, or NULL */
};

/* Writes the heading. It keeps @request, and counts into its summary. */
struct history *history_begin(struct capture_request *request,
			      const struct capture_origin *origin,
			      struct history_rules rules);
void history_add(struct history *history, const struct record *record);
/* For events that the ring never saw. */
void history_add_skipped(struct history *history, uint64_t count);
/* Writes the last stores, and frees @history. @ring_losses is as in a record. */
void history_end(struct history *history, uint32_t ring_losses);

#endif
