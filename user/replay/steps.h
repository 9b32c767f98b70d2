/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REPLAY_STEPS_H
#define REPLAY_STEPS_H

/* A capture in memory, as the steps that a player takes. */

#include "capture/reader.h"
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
};

struct steps *steps_load(const char *path, struct error *err);
void steps_destroy(struct steps *steps);

/* A phrase that names the step, with its line. */
const char *step_text(const struct steps *steps, uint32_t index);

#endif
