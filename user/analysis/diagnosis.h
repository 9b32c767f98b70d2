/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_DIAGNOSIS_H
#define ANALYSIS_DIAGNOSIS_H

/* What, if anything, is wrong with an IOVA domain. */

#include "model/recording.h"

struct diagnosis {
	bool long_calls; /* enough of them to matter, not counting the wait for the lock */
	bool linear_search; /* is known to be why they are long */
	bool contended; /* most of alloc_iova's time is the wait for the lock */
};

struct diagnosis diagnose_domain(const struct recording *rec,
				 const struct iova_domain_report *domain);

/* The first domain that has long calls or is contended, or NULL. */
const struct iova_domain_report *
find_troubled_domain(const struct recording *rec);

/* Why the per-CPU cache did not serve the requests of one size. */
enum miss_cause {
	MISS_NONE,
	MISS_TOO_LARGE,
	MISS_EMPTY,
	MISS_EMPTY_OR_ABOVE_LIMIT,
};

enum miss_cause diagnose_misses(const struct domain_stats *stats,
				int size_class);

#endif
