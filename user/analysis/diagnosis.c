// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/diagnosis.h"
#include "ops/allocators.h"

/* Fewer long calls than this may be interrupts, unless they last this long. */
#define MIN_LONG_SEARCHES 10
#define STALL_NS 10000000
/* An emulator stops to translate, and whenever its host has other work. */
#define MIN_EMULATED_SEARCHES 100
/* Less waiting than this, on the free side, is not worth a verdict. */
#define MIN_WAIT_NS 1000000
/* No cache has larger ones. Each CPU has two for each size. */
#define MAGAZINE_SIZE 128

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

static uint64_t sub_or_zero(uint64_t whole, uint64_t part)
{
	return whole - MIN(whole, part);
}

static bool is_mostly_waiting(uint64_t wait_ns, uint64_t ns)
{
	return wait_ns >= MIN_WAIT_NS && wait_ns > ns / 2;
}

/* For waits outside the timed calls, which are judged against the time in those. */
static bool is_long_wait(const struct iova_domain_report *domain,
			 uint64_t wait_ns)
{
	return wait_ns >= MIN_WAIT_NS &&
	       wait_ns > (domain->stats.alloc_ns + domain->free_stats.free_ns) /
				 10;
}

/* The calls, of any domain, that are in no domain's counters. */
static uint64_t calls_unseen(const struct recording *rec)
{
	return recording_loss(rec, LOSS_OF_FREES) +
	       recording_loss(rec, "withheld_calls") +
	       recording_loss(rec, "unmatched") +
	       recording_loss(rec, "missed_returns");
}

/* Why a cache that had been given enough ranges was empty. */
static enum miss_cause
cause_of_emptiness(const struct recording *rec,
		   const struct iova_domain_report *domain,
		   struct misses misses)
{
	uint64_t warm = misses.count - misses.cold;
	uint64_t on_other_cpus =
		sub_or_zero(domain->caching_cpus, 1) * 2 * MAGAZINE_SIZE;
	/* The fewest that giving back can have caused. */
	uint64_t caused = sub_or_zero(MIN(misses.given_back,
					  sub_or_zero(warm, on_other_cpus)),
				      calls_unseen(rec));

	if (!warm)
		return MISS_COLD;
	if (warm <= misses.cold)
		return MISS_MOSTLY_COLD;
	if (caused > misses.count / 2 && caused >= MAGAZINE_SIZE)
		return domain->cache_flushes ? MISS_FLUSHED : MISS_OVERFLOW;
	return on_other_cpus && !misses.given_back && !calls_unseen(rec) ?
		       MISS_OTHER_CPUS :
		       MISS_EMPTY;
}

struct misses diagnose_misses(const struct recording *rec,
			      const struct iova_domain_report *domain,
			      int size_class)
{
	const struct domain_stats *stats = &domain->stats;
	const struct size_stats *size = &stats->sizes[size_class];
	struct misses misses = {
		MISS_EMPTY, .count = sub_or_zero(size->requests,
						 size->hits + size->failures)
	};
	const struct cache_stats *cache;

	if (size_class >= NR_CACHED_CLASSES || !misses.count) {
		misses.cause = size_class >= NR_CACHED_CLASSES ?
				       MISS_TOO_LARGE :
				       MISS_NONE;
		return misses;
	}
	cache = &domain->cache[size_class];
	if (domain->has_cache_stats) {
		misses.cold = MIN(misses.count,
				  sub_or_zero(cache->peak, cache->at_start));
		misses.given_back = sub_or_zero(cache->at_start + cache->frees,
						size->hits + cache->at_end);
		misses.cause = cause_of_emptiness(rec, domain, misses);
	}
	/* A cached range can be above the limit only if some request had a higher one. */
	if (size->misses_32bit && stats->allocs_32bit < stats->allocs &&
	    misses.cause != MISS_COLD && misses.cause != MISS_MOSTLY_COLD &&
	    (misses.cause != MISS_OVERFLOW ||
	     size->misses_32bit > misses.count / 2))
		misses.cause = MISS_EMPTY_OR_ABOVE_LIMIT;
	return misses;
}

uint64_t ranges_held(const struct census *census)
{
	return sub_or_zero(census->ranges, census->cached);
}

/* At most how many more ranges are taken than at the start. */
static uint64_t growth_of(const struct iova_domain_report *domain)
{
	const struct domain_stats *stats = &domain->stats;
	uint64_t from_cache = 0, to_cache = 0;

	for (int size = 0; size < NR_CACHED_CLASSES; size++) {
		from_cache += stats->sizes[size].requests -
			      stats->sizes[size].failures;
		to_cache += domain->cache[size].frees;
	}
	return MAX(sub_or_zero(from_cache, to_cache),
		   sub_or_zero(stats->allocs, stats->failures + stats->frees));
}

/*
 * A leak leaves ranges behind all the time, and those of a set-up are all old. The last
 * quarter also has those of I/O in flight, so the leak's rate is taken from the others.
 */
static uint64_t left_at_a_steady_rate(const struct holder *holder)
{
	uint64_t newest = holder->by_quarter[NR_QUARTERS - 1], older = 0,
		 most = 0;

	for_each_in(ranges, holder->by_quarter, NR_QUARTERS - 1) {
		older += *ranges;
		most = MAX(most, *ranges);
	}
	for_each_in(ranges, holder->by_quarter, NR_QUARTERS)
		if (*ranges * 2 < most)
			return 0;
	return older + MIN(newest, older / (NR_QUARTERS - 1));
}

uint64_t ranges_leaked(const struct recording *rec,
		       const struct iova_domain_report *domain,
		       const struct holder *holder)
{
	uint64_t left = left_at_a_steady_rate(holder);
	/* A part of that may have been freed afterwards. */
	bool was_filled = domain->most_held > domain->handed_out / 2;
	/* If not, they took the place of older ones, or were freed unseen. */
	bool has_grown = growth_of(domain) >= left / 2 &&
			 (domain->census.reading == READING_NONE ||
			  ranges_held(&domain->census) >= left / 2);

	if (left < MIN_LEAK + recording_loss(rec, LOSS_OF_FREES))
		return 0;
	return has_grown && !was_filled ? left : 0;
}

uint64_t requests_refused(const struct iova_domain_report *domain)
{
	return sub_or_zero(domain->failed_requests, domain->failed_first_tries);
}

enum failure_cause diagnose_failure(const struct failed_request *failed)
{
	if (failed->reading != READING_EXACT)
		return FAILURE_UNKNOWN;
	if (failed->space.pages < failed->pages)
		return FAILURE_FULL;
	if (failed->space.largest_gap < failed->pages)
		return FAILURE_FRAGMENTED;
	return failed->space.fits ? FAILURE_HAD_ROOM : FAILURE_MISALIGNED;
}

struct diagnosis diagnose_domain(const struct recording *rec,
				 const struct iova_domain_report *domain)
{
	const struct domain_stats *stats = &domain->stats;
	const struct free_stats *frees = &domain->free_stats;
	struct diagnosis found = {
		.long_calls = has_long_calls(rec, stats),
		.linear_search =
			domain->wait_measured &&
			allocator_named(domain->key.tree)->searches_linearly,
		.allocs_wait = stats->wait_ns * 2 > stats->alloc_ns,
		.frees_wait =
			is_mostly_waiting(frees->free_wait_ns, frees->free_ns),
		.timer_waits = is_mostly_waiting(frees->timer_wait_ns,
						 frees->timer_ns),
		.others_wait = is_long_wait(domain, frees->other_wait_ns),
		.queue_contended = is_long_wait(domain, frees->queue_wait_ns),
		.fails = requests_refused(domain) != 0,
	};

	for (int size = 0; size < NR_CACHED_CLASSES; size++)
		found.overflows |= diagnose_misses(rec, domain, size).cause ==
				   MISS_OVERFLOW;
	for_each_in(holder, domain->holders, domain->nr_holders)
		found.leaks |= ranges_leaked(rec, domain, holder) != 0;
	return found;
}

/* The worst comes last. What holds up I/O now is worse than what may do so later. */
enum trouble {
	TROUBLE_NONE,
	TROUBLE_OVERFLOW,
	TROUBLE_LEAK,
	TROUBLE_FAILURES,
	TROUBLE_WAITS,
	TROUBLE_LONG_CALLS,
};

static enum trouble trouble_of(const struct recording *rec,
			       const struct iova_domain_report *domain)
{
	struct diagnosis found = diagnose_domain(rec, domain);

	if (found.long_calls)
		return TROUBLE_LONG_CALLS;
	if (found.allocs_wait || found.frees_wait || found.timer_waits ||
	    found.others_wait || found.queue_contended)
		return TROUBLE_WAITS;
	if (found.fails)
		return TROUBLE_FAILURES;
	if (found.leaks)
		return TROUBLE_LEAK;
	return found.overflows ? TROUBLE_OVERFLOW : TROUBLE_NONE;
}

bool domain_is_troubled(const struct recording *rec,
			const struct iova_domain_report *domain)
{
	return trouble_of(rec, domain) != TROUBLE_NONE;
}

size_t count_troubled_domains(const struct recording *rec)
{
	size_t count = 0;

	for_each_in(domain, rec->details.domains, rec->details.nr_domains)
		count += domain_is_troubled(rec, domain);
	return count;
}

const struct iova_domain_report *find_worst_domain(const struct recording *rec)
{
	const struct iova_domain_report *worst = NULL;
	enum trouble most = TROUBLE_NONE;

	for_each_in(domain, rec->details.domains, rec->details.nr_domains) {
		enum trouble trouble = trouble_of(rec, domain);

		if (trouble > most || (worst && trouble == most &&
				       domain->stats.long_search_ns >
					       worst->stats.long_search_ns)) {
			most = trouble;
			worst = domain;
		}
	}
	return worst;
}
