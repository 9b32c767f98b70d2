/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REPLAY_STEPS_H
#define REPLAY_STEPS_H

/* A capture in memory, as the steps that a player takes. */

#include "capture/iova_steps.h"
#include "shim/player.h"

struct steps {
	const char *path;
	struct capture_heading heading;
	/* Each event has its tree's kind. @fd is their file, for the checker. */
	const struct step *all;
	uint32_t count;
	int fd;

	uint32_t nr_trees; /* the most at a time */
	uint64_t nr_stores, most_in_bulk;
	uint64_t approximate_trees; /* those that start from mappings */
	uint64_t lost;
	uint32_t first_loss_line;

	/* The last step after which the trees together hold the most ranges. */
	struct {
		uint32_t step;
		uint64_t ranges;
	} peak;

	struct iova_steps calls; /* which are played apart from the stores */
};

/* For work that only stores need, and that can go on while the rest is read. */
struct first_store_hook {
	int (*call)(void *context, struct error *err);
	void *context;
};

/* @hook may be NULL. */
struct steps *steps_load(const char *path, const struct first_store_hook *hook,
			 struct error *err);
void steps_destroy(struct steps *steps);

/* A phrase that names the step, with its line. */
const char *step_text(const struct steps *steps, uint32_t index);

#endif
