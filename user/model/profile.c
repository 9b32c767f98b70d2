// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "base/text.h"
#include "model/profile.h"

void profile_free(struct profile *profile)
{
	free(profile->event);
	free(profile->rows);
	free(profile->limit);
	free(profile->remedy);
	*profile = (struct profile){};
}

void profile_set_limit(struct profile *profile, const char *limit,
		       const char *remedy)
{
	text_replace(&profile->limit, limit);
	text_replace(&profile->remedy, remedy);
}

/* The names are padded with zeros, so keys can be compared as bytes. */
struct profile_key profile_key_of(const char *activity, enum realm realm,
				  const char *function, const char *path)
{
	struct profile_key key = { .realm = realm };

	strncpy(key.activity, activity, NAME_SIZE - 1);
	strncpy(key.function, function, NAME_SIZE - 1);
	strncpy(key.path, path, NAME_SIZE - 1);
	return key;
}

static struct profile_row *find_row(const struct profile *profile,
				    const struct profile_key *key)
{
	for_each_profile_row(profile, row)
		if (!memcmp(&row->key, key, sizeof(*key)))
			return row;
	return NULL;
}

/* A sum that overflows stays at a value that no recording may hold, and so is refused. */
static uint64_t saturating_sum(uint64_t a, uint64_t b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

void profile_add(struct profile *profile, const struct profile_key *key,
		 struct sampled sampled)
{
	struct profile_row *row = find_row(profile, key);

	if (!row) {
		row = APPEND(profile->rows, profile->nr_rows);
		row->key = *key;
	}
	row->sampled.samples =
		saturating_sum(row->sampled.samples, sampled.samples);
	row->sampled.cpu_ns =
		saturating_sum(row->sampled.cpu_ns, sampled.cpu_ns);
}

void profile_merge(struct profile *into, const struct profile *from)
{
	if (!into->event != !from->event)
		profile_set_limit(into, "some of the merged runs have none",
				  "merge recordings that were made alike");
	else if (!into->limit)
		profile_set_limit(into, from->limit, from->remedy);
	if (!from->event)
		return;
	if (into->event && strcmp(into->event, from->event) != 0)
		text_replace(&into->event, "several events");
	else
		text_replace(&into->event, from->event);
	if (!into->period_ns ||
	    (from->period_ns && from->period_ns < into->period_ns))
		into->period_ns = from->period_ns;
	for_each_profile_row(from, row)
		profile_add(into, &row->key, row->sampled);
	into->missed_samples =
		saturating_sum(into->missed_samples, from->missed_samples);
}

struct profile profile_since(const struct profile *now,
			     const struct profile *before)
{
	struct profile gain = {};

	text_replace(&gain.event, now->event);
	profile_set_limit(&gain, now->limit, now->remedy);
	for_each_profile_row(now, row) {
		const struct profile_row *old =
			before ? find_row(before, &row->key) : NULL;
		struct sampled more = row->sampled;

		if (old) {
			more.samples -= MIN(old->sampled.samples, more.samples);
			more.cpu_ns -= MIN(old->sampled.cpu_ns, more.cpu_ns);
		}
		if (more.samples)
			profile_add(&gain, &row->key, more);
	}
	return gain;
}
