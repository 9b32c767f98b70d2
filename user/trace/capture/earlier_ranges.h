/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CAPTURE_EARLIER_RANGES_H
#define TRACE_CAPTURE_EARLIER_RANGES_H

/*
 * Works out what a domain held when the capture began. A range was there if the first that
 * the capture sees of its pages is a free, or a cache hit; or if it was listed, and no
 * call touched it at all.
 */

#include "capture/contents.h"
#include "capture/iova_event.h"
#include "trace/capture/call_log.h"

struct earlier_range {
	uint64_t first, pages;
	uint16_t cpu; /* of a cached one */
};

/* A zeroed one is empty. */
struct earlier_ranges {
	struct earlier_range *held; /* the highest first */
	size_t nr_held;
	struct earlier_range *cached; /* of those, in the order of their use */
	size_t nr_cached;
	/* The first page that a search found on each side of 4 GiB, or 0. */
	uint64_t first_found[NR_IOVA_CURSORS];
	bool is_partial; /* some are missing, or their sizes are guessed */

	struct contents touched; /* for earlier_ranges.c alone */
};

/* An array with one for each of the log's domains. */
struct earlier_ranges *earlier_ranges_find(const struct call_log *log);
void earlier_ranges_free(struct earlier_ranges *all, size_t count);

#endif
