/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_AB_ESTIMATE_H
#define CMD_AB_ESTIMATE_H

/*
 * How long "ab" still needs, from how long its steps have taken so far. A step is
 * a stage of a run, or one layout of that stage. This file reads no clock.
 */

#include "cmd/stage.h"

struct step {
	enum stage stage;
	unsigned int layout; /* from 0 */
};

struct time_left {
	enum {
		LEFT_UNKNOWN,
		LEFT_AT_LEAST, /* some kind of step has not been timed yet */
		LEFT_ABOUT,
	} kind;
	double seconds;
};

/* The step that follows in a run of so many layouts; 1 if it is no sweep. */
struct step step_after(struct step step, unsigned int layouts);

struct estimate;

struct estimate *estimate_create(size_t kernels, unsigned int layouts);
void estimate_destroy(struct estimate *estimate);

/* Once for each run that is still to be made, and again as that begins. */
void estimate_plan_run(struct estimate *estimate, size_t kernel);
void estimate_begin_run(struct estimate *estimate, size_t kernel);

/* These two are about the run that began last. @step has taken @seconds. */
void estimate_add_step(struct estimate *estimate, struct step step,
		       double seconds);
/* Here it is still under way. */
struct time_left estimate_time_left(const struct estimate *estimate,
				    struct step step, double seconds);

#endif
