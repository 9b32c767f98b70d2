// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <string.h>

#include "analysis/shares.h"

/* The standard deviations on each side of a 95% interval. */
#define Z_95 1.96

static void add(struct sampled *sum, struct sampled more)
{
	sum->samples += more.samples;
	sum->cpu_ns += more.cpu_ns;
}

struct profile_totals profile_totals(const struct profile *profile)
{
	struct profile_totals totals = {};

	for_each_profile_row(profile, row) {
		enum realm realm = row->key.realm;

		if (realm == REALM_TREE)
			add(&totals.tree, row->sampled);
		if (realm == REALM_TREE || realm == REALM_KERNEL)
			add(&totals.kernel, row->sampled);
		add(realm == REALM_PROBE ? &totals.probe : &totals.cpu,
		    row->sampled);
	}
	return totals;
}

struct sampled profile_of_activity(const struct profile *profile,
				   const char *activity)
{
	struct sampled sum = {};

	for_each_profile_row(profile, row)
		if (!strcmp(row->key.activity, activity))
			add(&sum, row->sampled);
	return sum;
}

/* Wilson's score interval, which also holds near 0% and 100%. */
struct share share_of(struct sampled part, struct sampled whole)
{
	double count = (double)whole.samples, pull, share, middle, reach;

	if (!whole.samples || !whole.cpu_ns)
		return (struct share){ NAN, NAN, NAN };
	share = fmin((double)part.cpu_ns / (double)whole.cpu_ns, 1);
	pull = Z_95 * Z_95 / count;
	middle = (share + pull / 2) / (1 + pull);
	reach = sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull);
	return (struct share){ 100 * share,
			       100 * fmin(fmax(middle - reach, 0), share),
			       100 * fmax(fmin(middle + reach, 1), share) };
}

static int largest_first(const void *first, const void *second)
{
	const struct profile_row *a = first, *b = second;

	return COMPARE(b->sampled.cpu_ns, a->sampled.cpu_ns) ?:
		       memcmp(&a->key, &b->key, sizeof(a->key));
}

struct profile profile_summary(const struct profile *profile,
			       enum profile_detail detail)
{
	struct profile summary = {};

	for_each_profile_row(profile, row) {
		struct profile_key key = profile_key_of(
			row->key.activity, row->key.realm,
			detail == BY_FUNCTION ? row->key.function : "",
			detail == BY_PATH ? row->key.path : "");

		profile_add(&summary, &key, row->sampled);
	}
	SORT(summary.rows, summary.nr_rows, largest_first);
	return summary;
}

const struct profile_row *largest_in_tree(const struct profile *summary,
					  const char *activity)
{
	for_each_profile_row(summary, row)
		if (row->key.realm == REALM_TREE &&
		    (!activity || !strcmp(row->key.activity, activity)))
			return row;
	return NULL;
}

const struct profile_row *rival_of_largest(const struct profile *summary)
{
	const struct profile_row *first = largest_in_tree(summary, NULL);

	for_each_profile_row(summary, row) {
		double most, next;

		if (row == first || row->key.realm != REALM_TREE)
			continue;
		most = (double)first->sampled.samples;
		next = (double)row->sampled.samples;
		return most - next < Z_95 * sqrt(most + next) ? row : NULL;
	}
	return NULL;
}

bool misses_many_samples(const struct profile *profile)
{
	return profile->missed_samples >
	       profile_totals(profile).cpu.samples / 100 + 1;
}

bool is_densely_sampled(const struct profile *profile)
{
	return profile->period_ns && profile->period_ns < DENSE_SAMPLING_NS;
}

bool has_events_of_carried_engine(const struct recording *rec)
{
	recording_for_each_series(rec, series)
		if (series->count &&
		    strcmp(series->key.engine, KERNEL_ENGINE) != 0)
			return true;
	return false;
}
