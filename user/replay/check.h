/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REPLAY_CHECK_H
#define REPLAY_CHECK_H

/* The untimed first play of a side, which finds its paths, its shape and its faults. */

#include "replay/sources.h"
#include "replay/steps.h"
#include "replay/watched.h"

struct checking {
	const struct steps *steps;
	const struct built_source *source;

	struct check *check; /* what the checker found */
	int fd; /* the file of that */
	struct watched child;

	struct fault fault;
	struct progress faulty_place;
};

/* Several may run at once. Free it whether this fails or not. */
int checking_start(struct checking *checking, struct error *err);
/* Fails only if it cannot check. A source that goes wrong sets @fault. */
int checking_finish(struct checking *checking, struct error *err);
void checking_free(struct checking *checking);

/* How long one step of these, or one check of a tree, may take. */
uint64_t patience_ns_for(const struct steps *steps);

#endif
