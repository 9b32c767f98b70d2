// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/diagnosis.h"
#include "ops/allocators.h"

/* The cache holds ranges of up to 32 pages. */
#define CACHED_CLASSES 6
/* Fewer long calls than this may be interrupts, unless they last this long. */
#define MIN_LONG_SEARCHES 10
#define STALL_NS 10000000
/* An emulator stops to translate, and whenever its host has other work. */
#define MIN_EMULATED_SEARCHES 100

static bool are_more_than_chance(const struct recording *rec,
				 const struct domain_stats *stats)
{
	if (rec->clock == CLOCK_KIND_EMULATED)
		return stats->long_searches >= MIN_EMULATED_SEARCHES;
	return stats->long_searches >= MIN_LONG_SEARCHES ||
	       stats->long_search_ns >= STALL_NS;
}

static bool has_long_calls(const struct recording *rec,
			   const struct domain_stats *stats)
{
	bool take_most_time = stats->long_search_ns * 2 >
			      stats->alloc_ns - stats->wait_ns;
	/* These matter however many quick calls there were besides. */
	bool are_stalls = stats->long_searches >= MIN_LONG_SEARCHES &&
			  stats->long_search_ns / stats->long_searches >=
				  STALL_NS / MIN_LONG_SEARCHES;
	/* Much waiting may be for a long search, but not ten times as much. */
	bool can_explain_waits = stats->long_search_ns * 10 > stats->wait_ns;

	return (take_most_time || are_stalls) && can_explain_waits &&
	       are_more_than_chance(rec, stats);
}

struct diagnosis diagnose_domain(const struct recording *rec,
				 const struct iova_domain_report *domain)
{
	const struct domain_stats *stats = &domain->stats;

	return (struct diagnosis){
		.long_calls = has_long_calls(rec, stats),
		.linear_search =
			domain->wait_measured &&
			allocator_named(domain->key.tree)->searches_linearly,
		.contended = stats->wait_ns * 2 > stats->alloc_ns,
	};
}

const struct iova_domain_report *
find_troubled_domain(const struct recording *rec)
{
	for (size_t i = 0; i < rec->details.nr_domains; i++) {
		struct diagnosis found =
			diagnose_domain(rec, &rec->details.domains[i]);

		if (found.long_calls || found.contended)
			return &rec->details.domains[i];
	}
	return NULL;
}

enum miss_cause diagnose_misses(const struct domain_stats *stats,
				int size_class)
{
	const struct size_stats *size = &stats->sizes[size_class];

	if (size_class >= CACHED_CLASSES)
		return MISS_TOO_LARGE;
	if (size->hits + size->failures == size->requests)
		return MISS_NONE;
	/* A cached range can be above the limit only if some request had a higher one. */
	if (size->misses_32bit && stats->allocs_32bit < stats->allocs)
		return MISS_EMPTY_OR_ABOVE_LIMIT;
	return MISS_EMPTY;
}
