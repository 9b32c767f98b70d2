/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_CAPTURE_CALL_LOG_H
#define TRACE_CAPTURE_CALL_LOG_H

/*
 * The IOVA calls of a capture, kept in memory until it ends. Only then is it known what
 * each domain held at the start, and that must be written first.
 */

#include "base/base.h"
#include "bpf/capture_calls_record.h"

#define MOST_UNCLAIMED 256

struct logged_call {
	uint64_t pfn, pages, limit;
	uint16_t domain, cpu; /* the first is an index */
	uint8_t type; /* enum call_type */
	bool flag;
	bool is_cache_hit;
	bool is_inner; /* a failed alloc_iova() that a later entry stands for */
};

struct logged_domain {
	uint64_t address; /* 0 once it has been put */
	uint64_t granule, start_pfn;
	bool is_older; /* than the capture */
	/* Of an older one: what its tree held soon after its first call, the highest first. */
	struct listed_range *listed;
	size_t nr_listed;
	bool is_listed; /* to the end */
};

/* Zero it, and set @most_calls. */
struct call_log {
	size_t most_calls;
	bool is_full;
	uint64_t lost;

	struct logged_call *calls;
	size_t nr_calls, room;
	struct logged_domain *domains;
	size_t nr_domains;

	/* The latest alloc_iova() calls, any of which may prove to be an alloc_iova_fast()'s. */
	struct unclaimed {
		size_t call;
		uint64_t stack;
	} unclaimed[MOST_UNCLAIMED];
	size_t nr_unclaimed;
};

void call_log_add(struct call_log *log, const struct call_record *record);
void call_log_free(struct call_log *log);

/* The pages that a call takes from the tree: the cache rounds small sizes up. */
uint64_t pages_in_tree(const struct logged_call *call);

#endif
