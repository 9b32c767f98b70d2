// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/phrase.h"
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

static void mark_unobserved_in_some_runs(struct series *series)
{
	series_mark(series, COVERAGE_PARTIAL,
		    "some of the merged recordings could not observe these",
		    "merge recordings that were made alike");
}

static bool has_events_but_no_sampling(const struct series *series)
{
	return series->count && !series->sample_ns;
}

/* Samples stand for the sum's time only if every run with events was sampled. */
static void merge_samples(struct series *into, const struct series *from)
{
	uint64_t samples = into->samples + from->samples;

	if (has_events_but_no_sampling(into) ||
	    has_events_but_no_sampling(from))
		into->sample_ns = 0;
	else if (!samples)
		into->sample_ns = MAX(into->sample_ns, from->sample_ns);
	else
		into->sample_ns = (into->samples * into->sample_ns +
				   from->samples * from->sample_ns) /
				  samples;
	into->samples = samples;
}

/* @from is observable. The sum is complete only if both are. */
static void merge_coverage(struct series *into, const struct series *from)
{
	bool becomes_partial = into->coverage == COVERAGE_COMPLETE &&
			       from->coverage == COVERAGE_PARTIAL;

	if (into->coverage == COVERAGE_NONE)
		mark_unobserved_in_some_runs(into);
	else if (from->limit && (becomes_partial || !into->limit))
		series_set_limit(into, from->limit, from->remedy);
	if (becomes_partial)
		into->coverage = COVERAGE_PARTIAL;
}

/* Runs may share one calibration, so their sum's margin is no narrower. */
static uint64_t merged_probe_margin(const struct series *a,
				    const struct series *b)
{
	if (!a->hist.timed || !b->hist.timed)
		return a->hist.timed ? a->probe_margin_ns : b->probe_margin_ns;
	if (!a->probe_margin_ns || !b->probe_margin_ns)
		return 0;
	return MAX(a->probe_margin_ns, b->probe_margin_ns);
}

static void merge_series(struct series *into, const struct series *from)
{
	uint64_t timed = into->hist.timed + from->hist.timed;

	if (into->coverage == COVERAGE_NONE || !timed) {
		series_set_source(into, from->source);
		into->calibrated = from->calibrated;
		into->probe_ns = from->probe_ns;
		into->probe_margin_ns = from->probe_margin_ns;
		into->jitter_ns = from->jitter_ns;
	} else {
		/* Weighted, so that the probe's total cost is that of both runs together. */
		into->calibrated &= from->calibrated;
		into->probe_ns = llround(
			((double)into->probe_ns * (double)into->hist.timed +
			 (double)from->probe_ns * (double)from->hist.timed) /
			(double)timed);
		into->probe_margin_ns = merged_probe_margin(into, from);
		/* That of a run which timed nothing is in no duration. */
		into->jitter_ns = MAX(into->hist.timed ? into->jitter_ns : 0,
				      from->hist.timed ? from->jitter_ns : 0);
	}
	merge_coverage(into, from);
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
		if (!theirs)
			unknown_merge(&mine->unknown, NULL);
		if (mine->coverage != COVERAGE_NONE &&
		    (!theirs || theirs->coverage == COVERAGE_NONE))
			mark_unobserved_in_some_runs(mine);
	}
	recording_for_each_series(from, theirs) {
		struct series *mine = recording_series(into, &theirs->key);
		bool is_new = !mine->function;

		unknown_merge(&mine->unknown, theirs->unknown);
		if (is_new) {
			mine->function = xstrdup(theirs->function);
			mine->machine_wide = theirs->machine_wide;
			series_mark(mine, COVERAGE_NONE, theirs->limit,
				    theirs->remedy);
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

static int check_alike(const struct recording *into,
		       const struct recording *from, const char *file,
		       struct error *err)
{
	uint64_t my_page = into->machine.page_size,
		 their_page = from->machine.page_size;

	if (differ(into->machine.arch, from->machine.arch))
		return fail(err, USE_COMPARE,
			    "%s is from the architecture %s, not %s", file,
			    from->machine.arch, into->machine.arch);
	if (my_page && their_page && my_page != their_page)
		return fail(err, USE_COMPARE,
			    "%s was made with pages of %s, not %s", file,
			    kib_text(their_page), kib_text(my_page));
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
	return 0;
}

/* Zero means "not measured", which then holds for the sum too. */
static uint64_t sum_if_both_measured(uint64_t a, uint64_t b)
{
	return a && b ? a + b : 0;
}

static double mean_if_both_measured(double a, double b, double share_of_b)
{
	return a && b ? a + (b - a) * share_of_b : 0;
}

/* Call it while @into's parts do not yet include @from's. */
static void merge_rates(struct recording *into, const struct recording *from)
{
	double mine = MAX(into->nr_parts, 1), theirs = MAX(from->nr_parts, 1);
	double share = theirs / (mine + theirs);

	into->rate.untraced = mean_if_both_measured(into->rate.untraced,
						    from->rate.untraced, share);
	into->rate.traced = mean_if_both_measured(into->rate.traced,
						  from->rate.traced, share);
}

/* The counts still add up exactly, so this is no reason to refuse. */
static void merge_clocksources(struct recording *into,
			       const struct recording *from, const char *file)
{
	const char *before =
		phrase("%s", into->clocksource ?: UNKNOWN_CLOCKSOURCE);

	into->clock_step_ns = MAX(into->clock_step_ns, from->clock_step_ns);
	if (!differ(into->clocksource, from->clocksource))
		return;
	recording_add_clocksources(into, before);
	recording_add_clocksources(into,
				   from->clocksource ?: UNKNOWN_CLOCKSOURCE);
	if (recording_mixes_clocksources(into) &&
	    differ(before, into->clocksource) && from->clocksource)
		notice("warning: %s was timed by the clocksource %s, not %s, so the sum's percentiles mix unlike durations; merge each kind apart",
		       file, from->clocksource, before);
}

static void merge_description(struct recording *into,
			      const struct recording *from)
{
	if (differ(into->machine.cpu, from->machine.cpu))
		text_replace(&into->machine.cpu, "several machines");
	/* The runs are of one kernel, so any that knows the page size speaks for all. */
	if (!into->machine.page_size)
		into->machine.page_size = from->machine.page_size;
	if (differ(into->target, from->target))
		text_replace(&into->target, "several targets");
	if (differ(into->command, from->command))
		text_replace(&into->command, NULL);
	into->exit_status = MAX(into->exit_status, from->exit_status);
	into->layout = into->layout == from->layout ? into->layout : -1;
	into->started = MIN(into->started, from->started);
	into->duration_ns += from->duration_ns;
	into->untraced.ops =
		sum_if_both_measured(into->untraced.ops, from->untraced.ops);
	into->untraced.ns =
		sum_if_both_measured(into->untraced.ns, from->untraced.ns);
	into->untraced.cpu_ns = sum_if_both_measured(into->untraced.cpu_ns,
						     from->untraced.cpu_ns);
	into->padded_vmas =
		sum_if_both_measured(into->padded_vmas, from->padded_vmas);
	into->command_cpu_ns = sum_if_both_measured(into->command_cpu_ns,
						    from->command_cpu_ns);
	pace_merge(&into->pace, from->pace);
	strlist_free(&into->output.lines);
	into->output.left_out_bytes = 0;
	into->replay.batch = 0;
	into->added.known &= from->added.known;
	into->added.ns += from->added.ns;
	unknown_merge(&into->unknown, from->unknown);
	unknown_merge(&into->kernel.unknown, from->kernel.unknown);
	unknown_merge(&into->machine.unknown, from->machine.unknown);
}

int recording_merge(struct recording *into, struct recording *from,
		    const char *file, struct error *err)
{
	size_t slow_dropped;

	if (check_alike(into, from, file, err))
		return -1;
	merge_rates(into, from);
	merge_parts(into, from);
	merge_description(into, from);
	merge_clocksources(into, from, file);
	profile_merge(&into->profile, &from->profile);
	footprints_merge(into, from);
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
