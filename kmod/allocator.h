/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KMOD_ALLOCATOR_H
#define KMOD_ALLOCATOR_H

/* An IOVA allocator, as workloads and self-tests see it. They are in kmod/iova/. */

#include <linux/spinlock.h>

/* Opaque: each allocator's file has its own structure behind it. */
struct ms_domain;
struct ms_job_type;

struct ms_range {
	unsigned long first, last;
};

struct ms_iova_allocator {
	const char *name;
	/* It allocates maple nodes, so injected failures must reach it. */
	bool uses_maple_nodes;
	/* It can get no memory there. Its frees still never fail. */
	bool may_refuse_in_interrupts;
	/*
	 * It may refuse a request that fits, or reserve more than it is asked to.
	 * The tests in core/iova_tests.c forbid both, and so leave it out.
	 */
	bool inexact;
	/* Of the places where a request fits, it always takes the highest. */
	bool takes_highest_fit;
	/* Further self-tests of its own, or NULL. */
	const struct ms_job_type *tests;

	/* Called as the engine loads and unloads. Either may be NULL. */
	int (*init)(void);
	void (*exit)(void);

	struct ms_domain *(*create)(void);
	void (*destroy)(struct ms_domain *domain);

	/* The rest never sleep. Page frames start at 1, and 0 is failure. */
	unsigned long (*alloc)(struct ms_domain *domain, unsigned long pages,
			       unsigned long limit, bool aligned);
	/* Frees the range that holds @pfn, if any. Returns whether that was deferred. */
	bool (*free)(struct ms_domain *domain, unsigned long pfn);
	/* Through the per-CPU cache. With @flush, it empties that before it fails. */
	unsigned long (*alloc_fast)(struct ms_domain *domain,
				    unsigned long pages, unsigned long limit,
				    bool flush);
	void (*free_fast)(struct ms_domain *domain, unsigned long pfn,
			  unsigned long pages);
	bool (*find)(struct ms_domain *domain, unsigned long pfn,
		     struct ms_range *range);
	/* Takes whatever is free in the range. Returns whether it took all of that. */
	bool (*reserve)(struct ms_domain *domain, unsigned long first,
			unsigned long last);
	/* The lock that alloc and free take. */
	spinlock_t *(*lock)(struct ms_domain *domain);

	/* As create(). Only an engine with MS_ENGINE_PLAYS_CAPTURES has this member. */
	struct ms_domain *(*create_with)(unsigned long granule,
					 unsigned long start_pfn);
};

#endif
