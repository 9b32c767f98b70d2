/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SHIM_IOVA_PLAYER_H
#define SHIM_IOVA_PLAYER_H

/*
 * An IOVA player is one allocator, compiled with this folder and a source's trees.
 * This is all that it shares with maplescope.
 */

#include "kmod/uapi.h"
#include "shim/player.h"

/* A call of alloc_iova(): a step's own, or one that the cache made in it. */
struct tree_search {
	uint32_t step;
	uint32_t has_failed;
	float ns;
};

/* One run. Every time includes one reading of the clock. */
struct iova_run {
	const struct ms_iova_step *steps;
	uint32_t nr_steps, nr_domains, nr_ranges, nr_cpus;
	uint64_t room_for_searches;

	/* The player fills these in. */
	struct progress progress;
	struct ms_iova_outcome *outcomes; /* one for each step */
	struct tree_search *searches;
	uint64_t nr_searches;
	float clock_ns; /* what the clock reads around no work */
};

/* It may be called once in a process. */
typedef void iova_player_function(struct iova_run *run);
#define IOVA_PLAYER_SYMBOL "play_iova_run"

#endif
