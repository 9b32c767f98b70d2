/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CAPTURE_IOVA_EVENT_H
#define CAPTURE_IOVA_EVENT_H

/* One line of a capture that is about an IOVA domain. See docs/capture-format.md. */

#include <stdbool.h>
#include <stdint.h>
#include <sys/param.h>

/* Domains are numbered from 1. A number is free again once its domain has ended. */
#define MAX_DOMAIN_NUMBER 65535
#define MAX_CAPTURED_CPU 8191
/* The per-CPU cache serves no larger request. */
#define MOST_CACHED_PAGES 32

enum iova_event_kind {
	IOVA_DOMAIN,
	IOVA_DOMAIN_END,
	IOVA_HELD, /* a range that was taken before the capture began */
	IOVA_CURSOR, /* the rbtree's first search starts just above page @first */
	IOVA_CACHED, /* a held range that lay in a CPU's cache then */
	IOVA_RESERVE,
	IOVA_ALLOC,
	IOVA_ALLOC_FAST,
	IOVA_FREE,
	IOVA_FREE_FAST,
	IOVA_CALLS_LOST, /* @count calls are missing, on any domains */
	IOVA_CALLS_FULL, /* the capture had no room for the calls that followed */
	NR_IOVA_EVENT_KINDS,
};

/* Addresses and sizes are in pages, of the domain's granule. */
struct iova_event {
	union {
		uint64_t pages;
		uint64_t granule; /* in bytes */
		uint64_t count;
	};
	union {
		uint64_t limit; /* the last page that an allocation may take */
		uint64_t first; /* of a domain, or of a held or reserved range */
	};
	/* Joins an allocation to its free. A held range's is its first page. */
	uint64_t name;
	uint16_t domain, cpu;
	uint8_t kind; /* enum iova_event_kind */
	uint8_t caller;
	bool has_failed; /* an allocation that got nothing, and so has no name */
	bool is_unaligned; /* alloc_iova() without size_aligned */
	bool never_flushes; /* alloc_iova_fast() without flush_rcache */
	bool is_partial; /* a domain that may have held more than its lines say */
};

/* The rbtree has two cursors, at which searches start. A request's limit chooses one. */
enum iova_cursor {
	CURSOR_BELOW_4G,
	CURSOR_ABOVE_4G,
	NR_IOVA_CURSORS,
};

static inline uint64_t iova_page_at_4g(uint64_t granule)
{
	return (1ULL << 32) / granule;
}

static inline enum iova_cursor iova_cursor_of(uint64_t granule, uint64_t page)
{
	return page < iova_page_at_4g(granule) ? CURSOR_BELOW_4G :
						 CURSOR_ABOVE_4G;
}

/* The rbtree keeps the very last page for its anchor, which a granule of 1 could reach. */
static inline uint64_t iova_last_page(uint64_t granule)
{
	return granule == 1 ? UINT64_MAX - 1 : UINT64_MAX / granule;
}

/* Of one range. Above 2^63 there is no power of two to align it to. */
static inline uint64_t iova_most_pages(uint64_t granule)
{
	return granule == 1 ? 1ULL << 63 : UINT64_MAX / granule;
}

/*
 * Whether the range of an allocation or a 'held' line may go in the cache, which hands a
 * small range out again as a whole, aligned power of two.
 */
static inline bool iova_suits_cache(const struct iova_event *event)
{
	if (event->kind == IOVA_ALLOC_FAST || event->pages == 1 ||
	    event->pages > MOST_CACHED_PAGES)
		return true;
	return powerof2(event->pages) && !event->is_unaligned &&
	       (event->kind != IOVA_HELD || event->first % event->pages == 0);
}

#endif
