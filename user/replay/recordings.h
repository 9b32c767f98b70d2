/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REPLAY_RECORDINGS_H
#define REPLAY_RECORDINGS_H

#include "model/recording.h"
#include "replay/runs.h"

/* A phrase to start a sentence: "The capture of ./forks, made on 7.3.0 by module,". */
const char *replay_capture_text(const struct capture_origin *origin);
/* Says in @rec which capture was played, on which source. */
void replay_name_recording(struct recording *rec, const struct steps *steps,
			   const struct built_source *source, uint64_t batch);

/* Fills @rec, which describes the machine already, with one run of one side. */
void replay_fill_recording(struct recording *rec, const struct runs *runs,
			   size_t side, size_t run);

#endif
