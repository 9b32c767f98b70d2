// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "analysis/diagnosis.h"
#include "analysis/essentials.h"
#include "analysis/figures.h"
#include "analysis/ranking.h"
#include "analysis/shares.h"
#include "analysis/stalls.h"
#include "base/phrase.h"

/* Fewer durations than this have no shape to show. */
#define LEAST_FOR_HISTOGRAM 100
/* Of the tree's time. Paths need more, as the table of stores has them too. */
#define LEAST_ACTIVITY_PERCENT 5
#define LEAST_PATH_PERCENT 15

static bool has_events(const struct recording *rec)
{
	recording_for_each_series(rec, series)
		if (series->count)
			return true;
	return false;
}

const struct series *leading_series(const struct recording *rec)
{
	const struct iova_domain_report *domain = find_worst_domain(rec);
	const struct series *of_domain =
		domain ? recording_find(rec, &domain->key) : NULL;
	struct ranking ranking = rank_series(rec);

	if (of_domain && of_domain->count)
		return of_domain;
	recording_for_each_series(rec, series)
		if (series_has_stall(rec, series))
			return series;
	return ranking.outcome == RANKED ? ranking.costliest :
					   ranking.commonest;
}

bool quiet_domains_lead(const struct recording *rec)
{
	const struct series *leading = leading_series(rec);

	return rec->details.nr_domains && !count_troubled_domains(rec) &&
	       leading && !operation_named(leading->key.op)->trees &&
	       !series_has_stall(rec, leading);
}

static bool is_featured(const struct series *series)
{
	return op_path_named(operation_named(series->key.op), series->key.path)
		->is_featured;
}

/* Allocators are there to be compared, so their series never stand for each other. */
static bool differ_only_in_tree(const struct series_key *a,
				const struct series_key *b)
{
	return operation_named(a->op)->trees && !strcmp(a->op, b->op) &&
	       !strcmp(a->engine, b->engine) && !strcmp(a->path, b->path);
}

/* The series of that path, in any tree, with the most durations or else events. */
static const struct series *best_of_path(const struct recording *rec,
					 const struct series *series)
{
	const struct series *best = NULL;

	recording_for_each_series(rec, other) {
		if (other != series &&
		    !differ_only_in_tree(&other->key, &series->key))
			continue;
		if (!best || (COMPARE(other->hist.timed, best->hist.timed) ?:
				      COMPARE(other->count, best->count)) > 0)
			best = other;
	}
	return best;
}

/* A reader who came for a featured path must learn that it was never taken. */
bool row_is_essential(const struct recording *rec, const struct series *series)
{
	if (series->count)
		return true;
	if (!strcmp(series->key.path, UNKNOWN_PATH))
		return false;
	return series->coverage == COVERAGE_NONE ||
	       (is_featured(series) &&
		operation_named(series->key.op)->paths_stand_alone &&
		best_of_path(rec, series) == series);
}

static bool is_always_drawn(const struct recording *rec,
			    const struct series *series)
{
	return series_has_stall(rec, series) ||
	       (series->hist.timed && is_featured(series) &&
		best_of_path(rec, series) == series);
}

/* The series with the most time in all, of those with enough events to draw; or NULL. */
static const struct series *longest_series(const struct recording *rec)
{
	const struct series *longest = NULL;

	recording_for_each_series(rec, series)
		if (series->hist.timed >= LEAST_FOR_HISTOGRAM &&
		    !includes_nested_calls(&series->key) &&
		    (!longest || series->hist.sum > longest->hist.sum))
			longest = series;
	return longest;
}

const struct series **essential_histograms(const struct recording *rec,
					   size_t *count)
{
	const struct series **drawn =
		xcalloc(rec->nr_series, sizeof(const struct series *));
	const struct series *leading = leading_series(rec);
	const struct series *longest = longest_series(rec);

	*count = 0;
	if (leading && is_always_drawn(rec, leading))
		drawn[(*count)++] = leading;
	recording_for_each_series(rec, series)
		if (series != leading && is_always_drawn(rec, series))
			drawn[(*count)++] = series;
	if (longest && !is_always_drawn(rec, longest) && *count < 2)
		drawn[(*count)++] = longest;
	return drawn;
}

bool estimate_is_essential(const struct series *series)
{
	return series->samples >= LEAST_SAMPLES;
}

/* With no figure at all, the reasons for that are the report. */
bool limit_is_essential(const struct recording *rec,
			const struct series *series)
{
	if (series->count || coverage_has_loss(rec, series) || !has_events(rec))
		return true;
	return series->coverage == COVERAGE_NONE &&
	       recording_group_count(rec, &series->key);
}

static bool describes_idle_engine(const struct recording *rec, const char *note)
{
	bool describes_one = false;

	recording_for_each_series(rec, series) {
		const char *start =
			phrase(ENGINE_NOTE_START, series->key.engine);

		if (strncmp(note, start, strlen(start)) != 0)
			continue;
		if (series->count)
			return false;
		describes_one = true;
	}
	return describes_one;
}

/* That the kernel lacks what the better source needs, as the limit of tracepoints says too. */
static bool repeats_a_remedy(const char *note)
{
	return strstr(note, SUBSTITUTE_SOURCE_PHRASE) &&
	       (strstr(note, "CONFIG_KPROBES") ||
		strstr(note, "6.12 or later"));
}

bool note_is_essential(const struct recording *rec, const char *note)
{
	return !has_events(rec) ||
	       !(repeats_a_remedy(note) || describes_idle_engine(rec, note));
}

/* It explains why the operation has no events, which is odd only if its caller has some. */
bool remark_is_essential(const struct recording *rec, const char *op_name)
{
	const struct operation *caller = operation_named(op_name)->nests_in;

	recording_for_each_series(rec, series)
		if (caller && series->count &&
		    !strcmp(series->key.op, caller->name))
			return true;
	return !has_events(rec);
}

bool profile_table_is_essential(const struct profile *profile)
{
	return profile_totals(profile).tree.samples >= LEAST_PROFILE_SAMPLES;
}

static uint64_t ns_without_path(const struct profile *profile,
				const char *activity)
{
	uint64_t ns = 0;

	for_each_profile_row(profile, row)
		if (!*row->key.path && !strcmp(row->key.activity, activity))
			ns += row->sampled.cpu_ns;
	return ns;
}

bool profile_row_is_essential(const struct profile *profile,
			      const struct profile_row *row)
{
	if (row->key.realm != REALM_TREE)
		return !strcmp(row->key.activity,
			       activities[ACTIVITY_IOVA].name);
	/* Alone under its activity it would pass for the largest path, which may be unnamed. */
	if (*row->key.path &&
	    row->sampled.cpu_ns <= ns_without_path(profile, row->key.activity))
		return false;
	return share_of(row->sampled, profile_totals(profile).tree).percent >=
	       (*row->key.path ? LEAST_PATH_PERCENT : LEAST_ACTIVITY_PERCENT);
}
