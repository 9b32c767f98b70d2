/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TRACE_RAW_TRIAL_H
#define TRACE_RAW_TRIAL_H

/* Tries raw tracepoint programs, to learn whether classic ones must replace them. */

#include "trace/session.h"

struct raw_trial {
	bool preemptible;
	/* What raw programs read for no work, and for a node store's prelude. */
	struct calibration probe, prelude;
};

/* Times nothing unless @timing. A trial that fails finds nothing. */
struct raw_trial raw_trial_run(struct session *session, bool timing);

#endif
