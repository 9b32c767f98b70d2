/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ANALYSIS_SHARES_H
#define ANALYSIS_SHARES_H

/* The totals of a profile, and one's share of another. */

#include "model/recording.h"

/* With fewer samples of the target, a share is mostly chance. */
#define LEAST_PROFILE_SAMPLES 20

/* Each of the first three includes the one before, and none includes the probes. */
struct profile_totals {
	struct sampled tree, kernel, cpu, probe;
};

struct profile_totals profile_totals(const struct profile *profile);
struct sampled profile_of_activity(const struct profile *profile,
				   const char *activity);

/* In percent, with a 95% interval. All are NAN if the whole has no samples. */
struct share {
	double percent, low, high;
};

struct share share_of(struct sampled part, struct sampled whole);

enum profile_detail {
	BY_ACTIVITY,
	BY_FUNCTION, /* and by activity */
	BY_PATH, /* and by activity */
};

/* The rows added up to that detail, the largest first. The caller frees it. */
struct profile profile_summary(const struct profile *profile,
			       enum profile_detail detail);
/* The first row of a summary that is the tree's, and of @activity unless that is NULL. */
const struct profile_row *largest_in_tree(const struct profile *summary,
					  const char *activity);

/* In a summary by activity: the tree's second largest, if chance may have made it second. */
const struct profile_row *rival_of_largest(const struct profile *summary);

/* Whether those that were missed could move a share by a point. */
bool misses_many_samples(const struct profile *profile);
/* Sampling more often than this interrupts over 1% of the splits, and so moves their mean. */
#define DENSE_SAMPLING_NS 600000
bool is_densely_sampled(const struct profile *profile);
/* If so, some maple tree code ran that the profile does not know as such. */
bool has_events_of_carried_engine(const struct recording *rec);

#endif
