/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_COVERAGE_H
#define MODEL_COVERAGE_H

/* How much of what happened a recording counted, and how much of that it timed. */

#include "model/recording.h"

/* A note with these words is all that marks a --fraction recording. */
#define FRACTION_PHRASE "within windows of"

/*
 * Some recordings list a loss of counts, yet call every series complete. This
 * makes partial all that such a loss can have touched.
 */
void coverage_mark_losses(struct recording *rec);

/*
 * Whether a loss touched the series. Tracepoints' exact fits are partial in every
 * recording, and that is no loss: like runs lack the same ones.
 */
bool coverage_has_loss(const struct recording *rec,
		       const struct series *series);
/* The most events that the series can have lost; INFINITY if that is not known. */
double coverage_lost_events(const struct recording *rec,
			    const struct series *series);
/* That, for each event of its operation that was seen. */
double coverage_lost_ratio(const struct recording *rec,
			   const struct series *series);

/* Complete, or none, if that is true of all its series; else partial. */
enum coverage coverage_of_group(const struct recording *rec,
				const struct series_key *group);
/* Whether the sum of a group's counts is only a lower bound. */
bool coverage_group_is_partial(const struct recording *rec,
			       const struct series_key *group);
/* Whether a loss touched any of the group, and so all of its shares. */
bool coverage_group_has_loss(const struct recording *rec,
			     const struct series_key *group);

/* Whether --fraction chose the timed events, which makes them a random sample. */
bool coverage_is_random_sample(const struct recording *rec,
			       const struct series *series);

#endif
