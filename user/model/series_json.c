// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>

#include "model/recording_json.h"

#define MAX_CASES 32
#define SERIES_MEMBERS                                                              \
	KEY_MEMBERS                                                                 \
	" function source coverage machine_wide limit remedy probe_ns count timed"  \
	" sum_ns min_ns max_ns buckets samples sample_ns cases intervals jitter_ns" \
	" probe_margin_ns"

void key_to_json(json_t *object, const struct series_key *key)
{
	set_text(object, "engine", key->engine);
	set_text(object, "op", key->op);
	set_text(object, "tree", key->tree);
	set_text(object, "path", key->path);
}

void key_from_json(struct reader *reader, const json_t *object,
		   struct series_key *key)
{
	const char *engine = get_name(reader, object, "engine");
	const char *op = get_name(reader, object, "op");
	const char *tree = get_name(reader, object, "tree");
	const char *path = get_name(reader, object, "path");

	*key = series_key_of(engine, op, tree, path);
}

static void add_pair(json_t *array, uint64_t low, uint64_t count)
{
	if (count)
		json_array_append_new(array, json_pack("[II]", (json_int_t)low,
						       (json_int_t)count));
}

static uint64_t octave_low(unsigned int octave)
{
	return octave ? 1ULL << (octave - 1) : 0;
}

/* Reads [low edge, count] pairs into @counts, and returns their sum. */
static uint64_t get_pairs(struct reader *reader, const json_t *object,
			  const char *key, uint64_t (*low_of)(unsigned int),
			  uint64_t *counts, unsigned int size)
{
	json_t *pairs = get_array(reader, object, key, size), *pair;
	unsigned int at = 0;
	int64_t sum = 0;
	size_t i;

	json_array_foreach(pairs, i, pair) {
		uint64_t low = as_number(reader, json_array_get(pair, 0), key);
		uint64_t count =
			as_number(reader, json_array_get(pair, 1), key);

		while (at < size && low_of(at) < low)
			at++;
		if (at == size || low_of(at) != low ||
		    __builtin_add_overflow(sum, count, &sum)) {
			reader_fault(
				reader,
				"'%s' has a wrong, repeated or misplaced entry at %" PRIu64,
				key, low);
			break;
		}
		counts[at++] = count;
	}
	return sum;
}

static void hist_to_json(json_t *object, const struct hist *hist)
{
	json_t *buckets;

	set_number(object, "timed", hist->timed);
	if (!hist->timed)
		return;
	set_number(object, "sum_ns", hist->sum);
	set_number(object, "min_ns", hist->min);
	set_number(object, "max_ns", hist->max);
	buckets = json_array();
	for (int i = 0; i < NR_BUCKETS; i++)
		add_pair(buckets, bucket_low(i), hist->buckets[i]);
	set_array(object, "buckets", buckets);
}

static bool agrees_with_buckets(const struct hist *hist)
{
	unsigned __int128 least = 0, most = 0;
	uint64_t within = 0;

	for (unsigned int i = bucket_of(hist->min); i <= bucket_of(hist->max);
	     i++) {
		within += hist->buckets[i];
		least += (unsigned __int128)hist->buckets[i] * bucket_low(i);
		most += (unsigned __int128)hist->buckets[i] * bucket_high(i);
	}
	return hist->min <= hist->max && within == hist->timed &&
	       hist->sum >= least && hist->sum <= most &&
	       hist->buckets[bucket_of(hist->min)] &&
	       hist->buckets[bucket_of(hist->max)];
}

static void hist_from_json(struct reader *reader, const json_t *object,
			   uint64_t count, struct hist *hist)
{
	hist->timed = get_number(reader, object, "timed");
	if (get_pairs(reader, object, "buckets", bucket_low, hist->buckets,
		      NR_BUCKETS) != hist->timed)
		reader_fault(reader, "its buckets do not add up to 'timed'");
	if (hist->timed > count)
		reader_fault(reader, "'timed' is more than 'count'");
	if (!hist->timed)
		return;
	hist->sum = get_number(reader, object, "sum_ns");
	hist->min = get_number(reader, object, "min_ns");
	hist->max = get_number(reader, object, "max_ns");
	if (!agrees_with_buckets(hist))
		reader_fault(
			reader,
			"its sum, minimum or maximum contradicts its buckets");
}

static json_t *cases_to_json(const struct series *series)
{
	json_t *cases = json_array();

	for (size_t i = 0; i < series->nr_cases; i++) {
		json_t *part = json_object();

		set_text(part, "name", series->cases[i].name);
		set_number(part, "count", series->cases[i].count);
		hist_to_json(part, &series->cases[i].hist);
		json_array_append_new(cases, part);
	}
	return cases;
}

static void cases_from_json(struct reader *reader, const json_t *object,
			    struct series *series)
{
	json_t *cases = get_array(reader, object, "cases", MAX_CASES), *item;
	size_t i;

	json_array_foreach(cases, i, item) {
		char *name = get_text(reader, item, "name");
		struct series_case *part = series_case(series, name);
		bool is_repeated = series->nr_cases != i + 1;

		if (is_repeated)
			reader_fault(reader, "a case cannot be '%.40s'", name);
		free(name);
		part->count = get_number(reader, item, "count");
		hist_from_json(reader, item, part->count, &part->hist);
	}
}

static json_t *intervals_to_json(const struct series *series, size_t count)
{
	json_t *intervals = json_array();

	for (size_t i = 0; series->running_totals && i < count; i++) {
		struct interval_counts gain = timeline_gain(series, i);
		json_t *interval = json_object(), *octaves = json_array();

		for (int octave = 0; octave < NR_OCTAVES; octave++)
			add_pair(octaves, octave_low(octave),
				 gain.octaves[octave]);
		set_number(interval, "count", gain.count);
		set_array(interval, "octaves", octaves);
		json_array_append_new(intervals, interval);
	}
	return intervals;
}

static void intervals_from_json(struct reader *reader, const json_t *object,
				struct recording *rec, struct series *series)
{
	size_t count = rec->timeline.nr_intervals;
	json_t *intervals = get_array(reader, object, "intervals", count),
	       *interval;
	struct interval_counts total = {};
	size_t i;

	if (!json_array_size(intervals))
		return;
	series->running_totals = xcalloc(MAX_INTERVALS, sizeof(total));
	json_array_foreach(intervals, i, interval) {
		uint64_t gain[NR_OCTAVES] = {};

		get_pairs(reader, interval, "octaves", octave_low, gain,
			  NR_OCTAVES);
		total.count += get_number(reader, interval, "count");
		for (int octave = 0; octave < NR_OCTAVES; octave++)
			total.octaves[octave] += gain[octave];
		series->running_totals[i] = total;
	}
	if (i != count || total.count != series->count)
		reader_fault(reader, "its intervals do not add up to 'count'");
}

static void counts_to_json(json_t *object, const struct recording *rec,
			   const struct series *series)
{
	if (series->calibrated)
		set_number(object, "probe_ns", series->probe_ns);
	if (series->probe_margin_ns)
		set_number(object, "probe_margin_ns", series->probe_margin_ns);
	if (recording_has_jitter(rec, series))
		set_number(object, "jitter_ns", series->jitter_ns);
	set_number(object, "count", series->count);
	hist_to_json(object, &series->hist);
	if (series->sample_ns) {
		set_number(object, "samples", series->samples);
		set_number(object, "sample_ns", series->sample_ns);
	}
	set_array(object, "cases", cases_to_json(series));
	set_array(object, "intervals",
		  intervals_to_json(series, rec->timeline.nr_intervals));
}

json_t *series_to_json(const struct recording *rec, const struct series *series)
{
	json_t *object = json_object();

	key_to_json(object, &series->key);
	set_text(object, "function", series->function);
	set_text(object, "source", series->source);
	set_text(object, "coverage", coverage_names[series->coverage]);
	json_object_set_new(object, "machine_wide",
			    json_boolean(series->machine_wide));
	set_text(object, "limit", series->limit);
	set_text(object, "remedy", series->remedy);
	if (series->coverage != COVERAGE_NONE)
		counts_to_json(object, rec, series);
	unknown_write(object, series->unknown);
	return object;
}

void series_from_json(struct reader *reader, const json_t *object,
		      struct recording *rec)
{
	struct series_key key = {};
	struct series *series;

	key_from_json(reader, object, &key);
	if (recording_find(rec, &key))
		reader_fault(reader, "it repeats an earlier series");
	if (*reader->fault)
		return;
	series = recording_series(rec, &key);
	series->unknown = unknown_read(object, SERIES_MEMBERS);
	series->probe_margin_ns = unknown_take_greatest(
		reader, &series->unknown, object, "probe_margin_ns");
	/* If an older maplescope merged the runs, not all of them may have had one. */
	if (unknown_is_listed(object, "probe_margin_ns"))
		series->probe_margin_ns = 0;
	series->jitter_ns = unknown_take_greatest(reader, &series->unknown,
						  object, "jitter_ns");
	series->function = get_text(reader, object, "function");
	series_set_source(series, get_name(reader, object, "source"));
	series->coverage = get_choice(reader, object, "coverage",
				      coverage_names, NR_COVERAGES);
	series->machine_wide = get_flag(reader, object, "machine_wide");
	if (json_has(object, "limit") ||
	    series->coverage != COVERAGE_COMPLETE) {
		series->limit = get_text(reader, object, "limit");
		series->remedy = get_text(reader, object, "remedy");
	}
	if (series->coverage == COVERAGE_NONE)
		return;
	series->calibrated = json_has(object, "probe_ns");
	if (series->calibrated)
		series->probe_ns = get_number(reader, object, "probe_ns");
	series->count = get_number(reader, object, "count");
	hist_from_json(reader, object, series->count, &series->hist);
	if (json_has(object, "sample_ns")) {
		series->samples = get_number(reader, object, "samples");
		series->sample_ns = get_number(reader, object, "sample_ns");
	}
	cases_from_json(reader, object, series);
	intervals_from_json(reader, object, rec, series);
}
