/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_CORE_IOVA_LOAD_H
#define KMOD_CORE_IOVA_LOAD_H

/* What the IOVA workloads share: a domain, and timed calls on it. */

#include "kmod/core/core.h"
#include "kmod/faults.h"

#define LIMIT_48BIT ((1UL << 36) - 1)
#define LIMIT_32BIT ((1UL << 20) - 1)

struct iova_load {
	struct ms_job *job;
	const struct ms_iova_allocator *allocator;
	struct ms_domain *domain;
	unsigned long pages, live;
	bool cache, lock_timing;
	u64 ops, clock_cost;
};

/* One thread's calls. */
struct iova_meter {
	const struct iova_load *load;
	struct ms_faults faults;
	struct ms_times allocs, frees;
	u64 failures, deferred;
	u64 started_at, ended_at; /* in a total, the earliest and the latest */
	bool has_fallback; /* the caller has a higher limit to try, so do not flush */
};

/* Checks the arguments, makes the domain, and runs the job's body on it. */
int iova_load_run(struct ms_job *job);

/* Ends the set-up: what follows is what the figures describe. */
void iova_load_begin(struct iova_load *load);

struct iova_meter iova_meter(const struct iova_load *load);
unsigned long iova_meter_alloc(struct iova_meter *meter, unsigned long pages,
			       unsigned long limit);
void iova_meter_free(struct iova_meter *meter, unsigned long pfn,
		     unsigned long pages);
void iova_meter_add(struct iova_meter *total, const struct iova_meter *meter);

/* The result is @ops operations, in the time that the calls took. */
int iova_meter_report(const struct iova_meter *meter, u64 ops);

#endif
