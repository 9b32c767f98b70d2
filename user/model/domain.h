/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_DOMAIN_H
#define MODEL_DOMAIN_H

/* What a recording has of one IOVA domain. */

#include "model/call_stack.h"
#include "model/counters.h"
#include "model/series.h"

/* The losses that touch only these reports. */
#define LOSS_OF_FREES "withheld_cache_frees"
#define LOSS_OF_HELD_RANGES "held_table_full"

#define NR_QUARTERS 4
#define MAX_HOLDERS 64

/* The ranges that one stack was given during the recording, and still had at the end. */
struct holder {
	char *function; /* that it called; NULL if the stack was not kept */
	struct call_stack stack;
	uint64_t ranges, pages;
	/* Its ranges, by where they came among all that the domain handed out. */
	uint64_t by_quarter[NR_QUARTERS];
};

struct iova_domain_report {
	struct series_key key; /* of the series of its successful allocations */
	uint64_t number;
	char *device; /* optional */
	bool wait_measured;
	bool freed; /* during the recording */
	/* Older recordings lack these parts, and so do some kernels'. */
	bool has_free_stats, has_cache_stats, follows_holders;
	struct domain_stats stats;
	struct free_stats free_stats;
	struct cache_stats cache[NR_CACHED_CLASSES];
	uint64_t cache_flushes; /* by requests that would otherwise have failed */
	uint64_t caching_cpus; /* that used its cache, or had ranges there */

	/* All that it had when it was freed, or else when the recording stopped. */
	struct census {
		enum reading reading;
		uint64_t ranges, cached;
	} census;

	uint64_t failed_requests; /* of which @failed has the first few kinds */
	uint64_t failed_first_tries; /* of those */
	struct failed_request failed[MAX_FAILED_REQUESTS];
	size_t nr_failed;

	uint64_t handed_out; /* ranges, by the cache or by the tree */
	uint64_t most_held; /* of those, at one time */
	struct holder *holders;
	size_t nr_holders;
	json_t *unknown;
};

void domain_free(struct iova_domain_report *domain);

/* Takes over @holder's memory, and adds it to an equal one if there is one. */
void domain_add_holder(struct iova_domain_report *domain,
		       struct holder *holder);
/* Puts those with the most ranges first, and drops all beyond MAX_HOLDERS. */
void domain_rank_holders(struct iova_domain_report *domain);

#endif
