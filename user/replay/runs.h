/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REPLAY_RUNS_H
#define REPLAY_RUNS_H

/* The runs of a replay, inside the process that times them. */

#include "model/hist.h"
#include "model/replay_figures.h"
#include "replay/check.h"

/* What one run measured. */
struct run_times {
	/* Raw, by whether the tree is an address space, and by path. */
	struct hist stores[2][NR_STORE_PATHS];
	double net_ns[NR_REPLAY_TIMES];
};

/* Everything that the timing process hands back, in memory that it shares. */
struct timings {
	struct progress progress;
	size_t playing; /* the index of the run */
	struct hist empty_steps; /* what the clock reads around no work */
	uint64_t plays; /* of the whole capture, in each run */
	struct run_times runs[]; /* a side's are together */
};

/* Each run has its own copy of its side's code, and its own nodes. */
struct runs {
	const struct steps *steps;
	const struct checking *const *sides;
	size_t nr_sides, runs_a_side, count;
	const struct player **players;
	size_t *order; /* of the current turn */
	uint64_t random;
	uint64_t batch; /* see struct replay_figures */
	struct timings *timings;
};

/* Fills @order with the numbers below @count, at random. */
void shuffle_order(size_t order[], size_t count, uint64_t *random);
/* Gives the runs a new order, so that none is always first or always follows another. */
void runs_shuffle(struct runs *runs);

/*
 * @ns has the durations of the same work in the @count runs of one side, @stride apart.
 * One that is far above their median was interrupted, and becomes the others' mean.
 */
void replace_interrupted(float *ns, size_t count, size_t stride);

void hist_add(struct hist *hist, uint64_t ns);
/* For struct replay_figures. */
uint64_t new_batch_number(void);

/* Times the reads on the largest tree, while the runs stand at the capture's peak. */
void runs_time_reads(struct runs *runs);

#endif
