/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CMD_LIVE_H
#define CMD_LIVE_H

/* What record and top share: recordings of a run that is still going. */

#include "cmd/record_options.h"

/* An empty recording of this machine, the target and the command, starting now. */
struct recording *live_recording(const struct record_options *options);

/*
 * Rewrites the file for node_exporter. *@last is the caller's to keep and to
 * destroy, and starts as NULL.
 */
int live_publish(struct tracer *tracer, const struct record_options *options,
		 struct recording **last, struct error *err);

#endif
