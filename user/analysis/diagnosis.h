/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_DIAGNOSIS_H
#define ANALYSIS_DIAGNOSIS_H

/* What, if anything, is wrong with an IOVA domain. */

#include "model/recording.h"

struct diagnosis {
	bool long_calls; /* enough of them to matter, not counting the wait for the lock */
	bool linear_search; /* is known to be why they are long */
	/* Who waits for the domain's lock. For all but the last, it is most of their time. */
	bool allocs_wait, frees_wait, timer_waits, others_wait;
	bool queue_contended; /* a flush queue's own lock */
	bool overflows; /* most misses of some size are for what the cache gave back */
	bool leaks;
	bool fails; /* and the caller had no higher limit to fall back on */
};

struct diagnosis diagnose_domain(const struct recording *rec,
				 const struct iova_domain_report *domain);

/* Whether any of that is true of it. */
bool domain_is_troubled(const struct recording *rec,
			const struct iova_domain_report *domain);
size_t count_troubled_domains(const struct recording *rec);
/* The one of those in the worst trouble, or NULL. */
const struct iova_domain_report *find_worst_domain(const struct recording *rec);

/* Why the per-CPU cache did not serve the requests of one size. */
enum miss_cause {
	MISS_NONE,
	MISS_TOO_LARGE,
	MISS_EMPTY, /* for a reason that is not known */
	MISS_EMPTY_OR_ABOVE_LIMIT,
	MISS_COLD,
	MISS_MOSTLY_COLD,
	MISS_OVERFLOW,
	MISS_FLUSHED,
	MISS_OTHER_CPUS,
};

/* The figures need the domain's cache stats. */
struct misses {
	enum miss_cause cause;
	uint64_t count;
	uint64_t cold; /* those that one cache for all CPUs, with no bound, would have had */
	uint64_t given_back; /* ranges that went from the cache to the tree */
};

struct misses diagnose_misses(const struct recording *rec,
			      const struct iova_domain_report *domain,
			      int size_class);

/* The ranges in a census that are not in the cache. Reserved ones are among them. */
uint64_t ranges_held(const struct census *census);

/* Fewer ranges than this say nothing of when they were left behind. */
#define MIN_LEAK 16

/* An estimate, which leaves out the ranges that are in use. 0 if no leak shows. */
uint64_t ranges_leaked(const struct recording *rec,
		       const struct iova_domain_report *domain,
		       const struct holder *holder);

/* The failures that were not first tries. */
uint64_t requests_refused(const struct iova_domain_report *domain);

enum failure_cause {
	FAILURE_UNKNOWN,
	FAILURE_FULL,
	FAILURE_FRAGMENTED,
	FAILURE_MISALIGNED,
	FAILURE_HAD_ROOM,
};

enum failure_cause diagnose_failure(const struct failed_request *failed);

#endif
