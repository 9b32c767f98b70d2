/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REPLAY_RECORDINGS_H
#define REPLAY_RECORDINGS_H

#include "model/recording.h"
#include "replay/runs.h"

/* Fills @rec, which describes the machine already, with one run of one side. */
void replay_fill_recording(struct recording *rec, const struct runs *runs,
			   size_t side, size_t run);

#endif
