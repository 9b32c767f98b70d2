/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef REPLAY_IOVA_RECORDINGS_H
#define REPLAY_IOVA_RECORDINGS_H

/* Makes recordings of the runs of an IOVA replay, with the series that "record" has. */

#include "capture/iova_outcomes.h"
#include "model/recording.h"
#include "replay/iova_runs.h"
#include "replay/steps.h"

/* Adds notes on what the capture holds and lacks, and on what is a stand-in. */
void iova_note_capture(struct recording *rec, const struct steps *steps);
/* Adds the series of one run of one allocator. */
void iova_add_series(struct recording *rec, const struct iova_runs *runs,
		     const struct contender *contender, size_t run);

/* Of each call's mean time over the runs, less the clock's own. */
struct iova_summary iova_mean_summary(const struct iova_runs *runs,
				      const struct contender *contender);

#endif
