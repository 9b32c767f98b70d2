/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef MODEL_PROFILE_H
#define MODEL_PROFILE_H

/* Where the target's CPU time went, by samples. */

#include "model/series.h"
#include "ops/activities.h"

#define EVENT_CYCLES "cycles"
#define EVENT_CPU_CLOCK "cpu-clock"

struct profile_key {
	char activity[NAME_SIZE];
	char function[NAME_SIZE]; /* empty where the activity is not split by function */
	char path[NAME_SIZE]; /* of a store, if it is known; else empty */
	/* Saved too, so that an activity of a newer maplescope joins the right totals. */
	enum realm realm;
};

/* Runs may have had different periods, so shares are of the time and not of the samples. */
struct sampled {
	uint64_t samples, cpu_ns;
};

struct profile_row {
	struct profile_key key;
	struct sampled sampled;
};

struct profile {
	/* What drove the samples, such as EVENT_CYCLES; NULL if there is no profile. */
	char *event;
	uint64_t period_ns; /* as was asked for; in a sum, the shortest; 0 if unknown */
	struct profile_row *rows;
	size_t nr_rows;
	/* Due while the target ran, but not taken in time. They are in no row. */
	uint64_t missed_samples;
	/* Why there is none, or why it lacks a part of the target's time; or NULL. */
	char *limit, *remedy;
};

#define for_each_profile_row(profile, each) \
	for_each_in(each, (profile)->rows, (profile)->nr_rows)

/* Leaves it as if there were none. */
void profile_free(struct profile *profile);
void profile_set_limit(struct profile *profile, const char *limit,
		       const char *remedy);

struct profile_key profile_key_of(const char *activity, enum realm realm,
				  const char *function, const char *path);
/* Adds to the row that has this key, or makes one. */
void profile_add(struct profile *profile, const struct profile_key *key,
		 struct sampled sampled);
/* Adds another run's, of which there may be none. */
void profile_merge(struct profile *into, const struct profile *from);
/* What @now has gained on @before, which may be NULL. The caller frees it. */
struct profile profile_since(const struct profile *now,
			     const struct profile *before);

#endif
