/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_REPLAY_H
#define CMD_REPLAY_H

/* What the two halves of "replay" share: replay.c plays stores, and replay_calls.c IOVA calls. */

#include "analysis/comparison.h"
#include "cmd/replay_options.h"
#include "replay/steps.h"
#include "replay/watched.h"

struct replay {
	struct replay_options options;
	struct steps **captures;
	size_t nr_captures;
	/* Each has @nr_sources, or is NULL if no capture needs it. */
	struct built_source *sources, *iova_sources;
	size_t nr_sources;
	struct recording *machine; /* has only what is said of this one */

	struct comparison **comparisons;
	size_t nr_comparisons;
	bool base_went_wrong, other_went_wrong;
};

/* A recording that describes this machine, and nothing else yet. */
struct recording *replay_new_recording(const struct replay *replay);
/* With -o, saves one run of one side. @of_calls is for a run of IOVA calls. */
int replay_save_run(const struct replay *replay, size_t capture, size_t side,
		    bool of_calls, size_t run, const struct recording *rec,
		    struct error *err);
/* Passes on what a side that went wrong has printed. */
void replay_print_output(const struct fault *fault);

/* Plays a capture's IOVA calls on every side's allocators, and adds the comparisons. */
int replay_calls(struct replay *replay, size_t capture, struct error *err);

#endif
