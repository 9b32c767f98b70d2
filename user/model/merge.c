// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "model/merge.h"

#define USE_COMPARE "merge like with like, or use 'maplescope compare'"
/* A sum that lists no parts is known by these words, so they must stay. */
#define SUM_NOTE \
	"This is the sum of several recordings, without their intervals."

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash ^= value;
	return random_next(&hash);
}

uint64_t recording_fingerprint(const struct recording *rec)
{
	uint64_t hash = mix(mix(0, rec->started), rec->duration_ns);

	recording_for_each_series(rec, series)
		hash = mix(mix(hash, series->count), series->hist.sum);
	/* Some JSON tools keep only the 53 bits of a double. */
	return hash >> 11;
}

bool recording_is_sum(const struct recording *rec)
{
	for (size_t i = 0; i < rec->nr_notes; i++)
		if (!strcmp(rec->notes[i], SUM_NOTE))
			return true;
	return rec->nr_parts;
}

/* A recording that is not yet a sum is its own only part. */
static void list_parts(struct recording *rec)
{
	if (!rec->nr_parts)
		*APPEND(rec->parts, rec->nr_parts) = recording_fingerprint(rec);
}

static void merge_parts(struct recording *into, struct recording *from)
{
	list_parts(into);
	list_parts(from);
	for (size_t i = 0; i < from->nr_parts; i++)
		*APPEND(into->parts, into->nr_parts) = from->parts[i];
}

static bool differ(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) != 0 : a != b;
}

static void cover_partly(struct series *series)
{
	series->coverage = COVERAGE_PARTIAL;
	series_set_limit(
		series, "some of the merged recordings could not observe these",
		"merge recordings that were made alike");
}

static void merge_samples(struct series *into, const struct series *from)
{
	uint64_t samples = into->samples + from->samples;
	bool whole = (into->sample_ns || !into->count) &&
		     (from->sample_ns || !from->count);

	into->sample_ns = !whole  ? 0 :
			  samples ? (into->samples * into->sample_ns +
				     from->samples * from->sample_ns) /
					    samples :
				    MAX(into->sample_ns, from->sample_ns);
	into->samples = samples;
}

static void merge_series(struct series *into, const struct series *from)
{
	uint64_t timed = into->hist.timed + from->hist.timed;

	if (into->coverage == COVERAGE_NONE || !timed) {
		series_set_source(into, from->source);
		into->calibrated = from->calibrated;
		into->probe_ns = from->probe_ns;
	} else {
		/* Weighted, so that the net sum stays the sum of the net sums. */
		into->calibrated &= from->calibrated;
		into->probe_ns = llround(
			((double)into->probe_ns * (double)into->hist.timed +
			 (double)from->probe_ns * (double)from->hist.timed) /
			(double)timed);
	}
	if (from->limit && (from->coverage > into->coverage || !into->limit))
		series_set_limit(into, from->limit, from->remedy);
	if (into->coverage == COVERAGE_NONE)
		cover_partly(into);
	into->coverage = MAX(into->coverage, from->coverage);
	merge_samples(into, from);
	into->count += from->count;
	hist_merge(&into->hist, &from->hist);
	for (size_t i = 0; i < from->nr_cases; i++) {
		struct series_case *part =
			series_case(into, from->cases[i].name);

		part->count += from->cases[i].count;
		hist_merge(&part->hist, &from->cases[i].hist);
	}
}

static int merge_all_series(struct recording *into,
			    const struct recording *from, const char *file,
			    struct error *err)
{
	recording_for_each_series(into, mine) {
		const struct series *theirs = recording_find(from, &mine->key);

		free(mine->running_totals);
		mine->running_totals = NULL;
		if (mine->coverage != COVERAGE_NONE &&
		    (!theirs || theirs->coverage == COVERAGE_NONE))
			cover_partly(mine);
	}
	recording_for_each_series(from, theirs) {
		struct series *mine = recording_series(into, &theirs->key);

		if (!mine->function) {
			mine->function = xstrdup(theirs->function);
			mine->machine_wide = theirs->machine_wide;
			mine->coverage = COVERAGE_NONE;
			series_set_limit(mine, theirs->limit, theirs->remedy);
		}
		if (theirs->coverage == COVERAGE_NONE)
			continue;
		if (mine->coverage != COVERAGE_NONE &&
		    !series_source_is(mine, theirs->source))
			return fail(err, USE_COMPARE,
				    "%s was measured by %s, not %s", file,
				    theirs->source, mine->source);
		if (mine->count + theirs->count > INT64_MAX ||
		    mine->hist.sum + theirs->hist.sum > INT64_MAX)
			return fail(err, "merge fewer",
				    "the totals overflow at %s", file);
		merge_series(mine, theirs);
	}
	return 0;
}

int recording_merge(struct recording *into, struct recording *from,
		    const char *file, struct error *err)
{
	size_t slow_dropped;

	if (differ(into->kernel.release, from->kernel.release))
		return fail(err, USE_COMPARE, "%s is from kernel %s, not %s",
			    file, from->kernel.release, into->kernel.release);
	if (differ(into->kernel.build_id, from->kernel.build_id))
		return fail(err, USE_COMPARE,
			    "%s is from another build of kernel %s", file,
			    from->kernel.release);
	if (into->clock != from->clock)
		return fail(err, USE_COMPARE,
			    "%s is on the %s clock, not the %s one", file,
			    clock_names[from->clock], clock_names[into->clock]);
	merge_parts(into, from);
	if (differ(into->machine.cpu, from->machine.cpu))
		text_replace(&into->machine.cpu, "several machines");
	if (differ(into->target, from->target))
		text_replace(&into->target, "several targets");
	if (differ(into->command, from->command))
		text_replace(&into->command, NULL);
	into->exit_status = MAX(into->exit_status, from->exit_status);
	into->layout = into->layout == from->layout ? into->layout : -1;
	into->started = MIN(into->started, from->started);
	into->duration_ns += from->duration_ns;
	into->untraced.ops = into->untraced.ops && from->untraced.ops ?
				     into->untraced.ops + from->untraced.ops :
				     0;
	into->untraced.ns = into->untraced.ns && from->untraced.ns ?
				    into->untraced.ns + from->untraced.ns :
				    0;
	into->timeline.nr_intervals = 0;
	for (size_t i = 0; i < from->nr_losses; i++)
		recording_add_loss(into, from->losses[i].name,
				   from->losses[i].meaning,
				   from->losses[i].count);
	for (size_t i = 0; i < from->nr_notes; i++)
		recording_add_note(into, "%s", from->notes[i]);
	slow_dropped = details_merge(&into->details, &from->details);
	if (slow_dropped)
		recording_add_loss(
			into, "slow_buffer_full",
			"slow events counted but not kept, because only the slowest are",
			slow_dropped);
	recording_add_note(into, SUM_NOTE);
	return merge_all_series(into, from, file, err);
}

void recording_finish_sum(struct recording *sum)
{
	list_parts(sum);
	details_sort(&sum->details);
}
