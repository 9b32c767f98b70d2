// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "analysis/shares.h"
#include "base/phrase.h"
#include "view/export/exports.h"

/* The bounds are 2^n - 1 ns: inclusive, and each the high edge of a bucket. */
#define FIRST_BOUND_BIT 6

static void print_label(FILE *out, const char *name, const char *value)
{
	fprintf(out, "%s=\"", name);
	for (; *value; value++)
		fprintf(out, *value == '"' || *value == '\\' ? "\\%c" : "%c",
			*value);
	fputc('"', out);
}

static void print_family(FILE *out, const char *name, const char *unit,
			 const char *type, const char *help)
{
	fprintf(out, "# HELP maplescope_%s%s %s\n# TYPE maplescope_%s%s %s\n",
		name, unit, help, name, unit, type);
}

/* Leaves the braces open. */
static void print_start(FILE *out, const char *name, const char *unit,
			const char *suffix, const struct series_key *key)
{
	fprintf(out,
		"maplescope_%s%s%s{engine=\"%s\",op=\"%s\",tree=\"%s\",path=\"%s\"",
		name, unit, suffix, key->engine, key->op, key->tree, key->path);
}

static const char *unit_of(const struct recording *rec)
{
	return rec->clock == CLOCK_KIND_INSTRUCTIONS ? "_instructions" :
						       "_seconds";
}

static void print_duration(FILE *out, const struct recording *rec, uint64_t ns)
{
	if (rec->clock == CLOCK_KIND_INSTRUCTIONS)
		fprintf(out, "%" PRIu64, ns);
	else
		fprintf(out, "%llu.%09llu", ns / NSEC_PER_SEC,
			ns % NSEC_PER_SEC);
}

static void print_histogram(FILE *out, const struct recording *rec,
			    const struct series *series)
{
	const struct hist *hist = &series->hist;
	unsigned int bucket = 0;
	uint64_t within = 0;

	for (int bit = FIRST_BOUND_BIT; bit <= BUCKET_TOP_BIT; bit++) {
		while (bucket_high(bucket) < 1ULL << bit)
			within += hist->buckets[bucket++];
		print_start(out, "duration", unit_of(rec), "_bucket",
			    &series->key);
		fputs(",le=\"", out);
		print_duration(out, rec, (1ULL << bit) - 1);
		fprintf(out, "\"} %" PRIu64 "\n", within);
	}
	print_start(out, "duration", unit_of(rec), "_bucket", &series->key);
	fprintf(out, ",le=\"+Inf\"} %" PRIu64 "\n", hist->timed);
	print_start(out, "duration", unit_of(rec), "_sum", &series->key);
	fputs("} ", out);
	print_duration(out, rec, hist->sum);
	fputc('\n', out);
	print_start(out, "duration", unit_of(rec), "_count", &series->key);
	fprintf(out, "} %" PRIu64 "\n", hist->timed);
}

static void print_context(FILE *out, const struct recording *rec)
{
	print_family(
		out, "recording_info", "", "gauge",
		"The kernel, and the clock: only native is hardware time.");
	fputs("maplescope_recording_info{", out);
	print_label(out, "release", rec->kernel.release);
	print_label(out, ",clock", clock_names[rec->clock]);
	print_label(out, ",target", rec->target);
	fputs("} 1\n", out);

	print_family(out, "losses_total", "", "counter",
		     "Events that were not counted or not timed.");
	for (size_t i = 0; i < rec->nr_losses; i++) {
		print_label(out, "maplescope_losses_total{cause",
			    rec->losses[i].name);
		fprintf(out, "} %" PRIu64 "\n", rec->losses[i].count);
	}

	print_family(out, "observable", "", "gauge",
		     "1 if the series can be counted here.");
	recording_for_each_series(rec, series) {
		print_start(out, "observable", "", "", &series->key);
		fprintf(out, ",source=\"%s\",coverage=\"%s\"} %d\n",
			series->source, coverage_names[series->coverage],
			series->coverage != COVERAGE_NONE);
	}
}

/* A family that has one sample, with no label. */
static void print_single(FILE *out, const struct recording *rec,
			 const char *name, bool is_counter, const char *help,
			 uint64_t ns)
{
	const char *unit =
		phrase("%s%s", unit_of(rec), is_counter ? "_total" : "");

	print_family(out, name, unit, is_counter ? "counter" : "gauge", help);
	fprintf(out, "maplescope_%s%s ", name, unit);
	print_duration(out, rec, ns);
	fputc('\n', out);
}

static void print_jitter(FILE *out, const struct recording *rec)
{
	bool first = true;

	recording_for_each_series(rec, series) {
		if (!recording_has_jitter(rec, series))
			continue;
		if (first)
			print_family(
				out, "probe_jitter", unit_of(rec), "gauge",
				"The interquartile range of the probe's cost.");
		first = false;
		print_start(out, "probe_jitter", unit_of(rec), "",
			    &series->key);
		fputs("} ", out);
		print_duration(out, rec, series->jitter_ns);
		fputc('\n', out);
	}
}

/* What is not known is absent, and never 0. */
static void print_measuring(FILE *out, const struct recording *rec)
{
	if (rec->clocksource) {
		print_family(out, "clocksource_info", "", "gauge",
			     "The kernel's clocksource.");
		print_label(out, "maplescope_clocksource_info{clocksource",
			    rec->clocksource);
		fputs("} 1\n", out);
	}
	if (rec->clock_step_ns)
		print_single(out, rec, "clock_step", false,
			     "The least by which the clock advances.",
			     rec->clock_step_ns);
	print_jitter(out, rec);
	if (rec->added.known)
		print_single(
			out, rec, "probe_overhead", true,
			"An estimate of what the probes added to the events that were counted.",
			rec->added.ns);
	if (rec->command_cpu_ns)
		print_single(out, rec, "command_cpu", true,
			     "The command's CPU time, with the probes on.",
			     rec->command_cpu_ns);
}

/* Every activity is there from the start. Functions would make too many series. */
static struct profile list_activities(const struct profile *profile)
{
	struct profile listed = {};

	for_each_in(activity, activities, NR_ACTIVITIES) {
		struct profile_key key =
			profile_key_of(activity->name, activity->realm, "", "");

		profile_add(&listed, &key, (struct sampled){});
	}
	for_each_profile_row(profile, row) {
		struct profile_key key = profile_key_of(row->key.activity,
							row->key.realm, "", "");

		profile_add(&listed, &key, row->sampled);
	}
	return listed;
}

static void print_activity(FILE *out, const char *name, const char *unit,
			   const struct profile_key *key)
{
	fprintf(out, "maplescope_%s%s{activity=\"%s\",realm=\"%s\"} ", name,
		unit, key->activity, realm_names[key->realm]);
}

static void print_profile(FILE *out, const struct recording *rec)
{
	const char *unit = phrase("%s_total", unit_of(rec));
	const struct profile *profile = &rec->profile;
	struct profile listed;

	if (!profile->event && !profile->limit)
		return;
	print_family(out, "profile_observable", "", "gauge",
		     "1 if the CPU time is sampled here.");
	print_label(out, "maplescope_profile_observable{event",
		    profile->event ?: SOURCE_NONE);
	fprintf(out, "} %d\n", !!profile->event);
	if (!profile->event)
		return;
	listed = list_activities(profile);
	print_family(out, "profile_samples_total", "", "counter",
		     "Samples of the target, by activity.");
	for_each_profile_row(&listed, row) {
		print_activity(out, "profile_samples_total", "", &row->key);
		fprintf(out, "%" PRIu64 "\n", row->sampled.samples);
	}
	print_family(out, "profile_cpu", unit, "counter",
		     "The CPU time that those samples stand for.");
	for_each_profile_row(&listed, row) {
		print_activity(out, "profile_cpu", unit, &row->key);
		print_duration(out, rec, row->sampled.cpu_ns);
		fputc('\n', out);
	}
	profile_free(&listed);
}

/* Empty series are there from the start, or rate() would miss their first event. */
void prometheus_export(FILE *out, const struct recording *rec)
{
	print_context(out, rec);
	print_family(out, "events_total", "", "counter",
		     "Stores, and calls of the other operations.");
	recording_for_each_series(rec, series) {
		if (series->coverage == COVERAGE_NONE)
			continue;
		print_start(out, "events_total", "", "", &series->key);
		fprintf(out, "} %" PRIu64 "\n", series->count);
	}
	print_family(out, "probe_cost", unit_of(rec), "gauge",
		     "The part of each duration that is the probe's own.");
	recording_for_each_series(rec, series) {
		if (!series->calibrated)
			continue;
		print_start(out, "probe_cost", unit_of(rec), "", &series->key);
		fputs("} ", out);
		print_duration(out, rec, series->probe_ns);
		fputc('\n', out);
	}
	print_family(out, "duration", unit_of(rec), "histogram",
		     "Raw durations of the events that were timed.");
	recording_for_each_series(rec, series)
		if (series->coverage != COVERAGE_NONE)
			print_histogram(out, rec, series);
	print_measuring(out, rec);
	print_profile(out, rec);
}
