/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REPLAY_IOVA_RUNS_H
#define REPLAY_IOVA_RUNS_H

/* Plays a capture's IOVA calls on allocators, several times each, and keeps their times. */

#include "capture/iova_steps.h"
#include "ops/allocators.h"
#include "replay/sources.h"
#include "replay/watched.h"
#include "shim/iova/player.h"

/* One allocator of one source. */
struct contender {
	const struct built_source *source;
	const struct allocator *allocator;

	/* If it went wrong, it has no results. */
	struct fault fault;
	uint32_t faulty_line;
	uint32_t line_of_reserve; /* see struct iova_fault */

	/* All runs do the same, so these are the first's. */
	struct ms_iova_outcome *outcomes;
	struct tree_search *searches;
	uint64_t nr_searches;
	/* A row for each run: the time of each step, and then of each search. */
	float *ns;
	float *clock_ns; /* of each run */
};

struct iova_runs {
	const struct iova_steps *steps;
	struct contender *contenders;
	size_t nr_contenders, runs_each;
	uint64_t batch; /* see struct replay_figures */
};

/* Whether the source was new enough for it to be built. */
bool source_has_allocator(const struct built_source *source,
			  const struct allocator *allocator);

/* Fill in all but @batch first. A contender that goes wrong is no failure here. */
int iova_runs_play(struct iova_runs *runs, struct error *err);
void iova_runs_free(struct iova_runs *runs);

static inline float *contender_row(const struct iova_runs *runs,
				   const struct contender *contender,
				   size_t run)
{
	return &contender->ns[run *
			      (runs->steps->count + contender->nr_searches)];
}

#endif
