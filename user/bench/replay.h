/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef BENCH_REPLAY_H
#define BENCH_REPLAY_H

/* The capture that the workload iova-replay gives the module, and what came of it. */

#include "bench/bench.h"

struct replay;

/* Also warns of what may make a replay differ from the captured run. */
struct replay *replay_load(const char *path, struct error *err);
/* Takes NULL too. */
void replay_destroy(struct replay *replay);

void replay_arguments(const struct replay *replay, uint64_t args[MS_NR_ARGS]);
/* Prints the figures of the last run, and names the lines whose allocations failed. */
void replay_report(const struct replay *replay, const char *title);

#endif
