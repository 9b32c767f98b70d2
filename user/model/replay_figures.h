/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_REPLAY_FIGURES_H
#define MODEL_REPLAY_FIGURES_H

#include "model/unknown.h"

/* It starts a note that even a format with no notes must pass on. */
#define WARNING_PREFIX "Warning: "

/* What a replay times besides stores. Each is a mean, in nanoseconds. */
enum replay_time {
	REPLAY_COPY, /* of a tree */
	REPLAY_DESTROY,
	/* These are modelled, as reads are not captured. */
	REPLAY_LOOKUP,
	REPLAY_ITERATION, /* for each range */
	REPLAY_GAP_SEARCH,
	NR_REPLAY_TIMES,
};

/* Of one run of "maplescope replay". A sum has none. */
struct replay_figures {
	/* The same in all the runs that took turns with one another; 0 if this is no replay. */
	uint64_t batch;
	/* The stores whose path the kernel recorded, and those that took it again. */
	uint64_t stores_with_path, stores_on_path;
	double ns[NR_REPLAY_TIMES]; /* 0 if there was nothing to time */
	json_t *unknown;
};

#endif
