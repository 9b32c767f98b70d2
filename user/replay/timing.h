/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REPLAY_TIMING_H
#define REPLAY_TIMING_H

/* Times all the runs of all the sides in one process; docs/replay.md has the method. */

#include "replay/runs.h"

/* Of each side: fewer for a long capture, each of whose runs is steadier. */
size_t usual_runs(uint32_t nr_steps);

/*
 * Set the steps, the sides and their numbers first; the sides have passed their checks.
 * If one goes wrong all the same, this sets @fault, and the timings say which and where.
 * Free @runs whether this fails or not.
 */
int runs_time(struct runs *runs, struct fault *fault, struct error *err);
void runs_free(struct runs *runs);

#endif
