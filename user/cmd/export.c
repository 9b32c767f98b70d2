// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "cmd/cmd.h"
#include "files/outfile.h"
#include "model/recording_file.h"
#include "view/export/exports.h"
#include "view/words.h"

static const struct format {
	const char *name, *summary;
	void (*write)(FILE *out, const struct recording *rec);
	/* What it would pass over in silence, and so is said on standard error. */
	bool hides_untimed, hides_lower_bounds;
	/* What it would be empty without. */
	bool needs_events, needs_durations, needs_profile, needs_output;
	bool keeps_everything;
} formats[] = {
	{ "csv", "a row for each series", .write = csv_export },
	{ "profile", "CSV: the CPU time of each activity and function",
	  .write = profile_export, .needs_profile = true },
	{ "json", "the recording itself, checked and rewritten",
	  .write = recording_write, .keeps_everything = true },
	{ "html", "a report with charts, in one file", .write = html_export },
	{ "svg", "those charts alone", .write = svg_export,
	  .needs_events = true },
	{ "prometheus", "counters and histograms, in the text format",
	  .write = prometheus_export },
	{ "hgrm", "HdrHistogram percentiles; plotters want one --series",
	  .write = hgrm_export, .hides_untimed = true,
	  .needs_durations = true },
	{ "gobench", "Go benchmark lines, for benchstat",
	  .write = gobench_export, .hides_lower_bounds = true },
	{ "folded", "stacks for flamegraph.pl, weighted by raw duration",
	  .write = folded_export, .hides_untimed = true,
	  .hides_lower_bounds = true },
	{ "folded-counts", "the same, weighted by events, timed or not",
	  .write = folded_counts_export, .hides_lower_bounds = true },
	{ "trace", "the slow events and the intervals, for Perfetto",
	  .write = trace_export, .hides_lower_bounds = true },
	{ "output", "what the command printed in its untraced run",
	  .write = output_export, .needs_output = true },
};

static const char help[] =
	"Usage: maplescope export --format FORMAT [--series PATTERN] [-o OUT] FILE\n\n"
	"Converts a recording, to standard output unless -o names a file. PATTERN is a\n"
	"glob for the end of engine/op/tree/path, such as vma/split or 'v6_12/*'.\n\n";

static int print_rest_of_help(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		printf("  %-14s %s\n", formats[i].name, formats[i].summary);
	puts("\nExample:\n  maplescope export --format csv mmap.json");
	return EXIT_SUCCESS;
}

static struct recording *load(const char *input, const char *pattern,
			      struct error *err)
{
	struct recording *rec = recording_load(input, err);

	if (rec && pattern)
		recording_keep(rec, pattern);
	if (!rec || rec->nr_series)
		return rec;
	recording_destroy(rec);
	fail(err, "the first four columns of --format csv name them",
	     "no series of %s matches '%s'", input, pattern);
	return NULL;
}

/* Fails if @format would come out empty. */
static int check_content(const struct format *format,
			 const struct recording *rec, struct error *err)
{
	bool timed = false, counted = false;

	recording_for_each_series(rec, series) {
		timed |= series->hist.timed > 0;
		counted |= series->count > 0;
	}
	if (format->needs_profile && !rec->profile.event)
		return fail(err, rec->profile.remedy ?: "record it again",
			    "the recording has no profile (%s)",
			    rec->profile.limit ?:
						 "an older maplescope made it");
	if (format->needs_output && !rec->output.lines.count)
		return fail(
			err,
			"give one run, made with --untraced, of a command that prints something",
			"the recording holds no output");
	if ((format->needs_durations && !timed) ||
	    (format->needs_events && !counted))
		return fail(err, "--format csv shows what was measured",
			    "no series has any %s to show as %s",
			    counted ? "durations" : "events", format->name);
	return 0;
}

static void mention_gaps(const struct format *format,
			 const struct series *series)
{
	const char *name = series_name(&series->key);
	uint64_t timed = series->hist.timed;

	if (!series->count)
		return;
	if (format->hides_untimed && !timed) {
		notice("%s has no durations, and is left out", name);
		return;
	}
	if (format->hides_untimed && timed < series->count)
		notice("%s has durations for only %s of %s events, and the rest are left out",
		       name, count_text(timed), count_text(series->count));
	if (format->hides_lower_bounds && series->coverage == COVERAGE_PARTIAL)
		notice("%s is a lower bound: %s", name, series->limit);
}

static int export(const struct format *format, const char *input,
		  const char *pattern, const char *output)
{
	struct error err;
	struct recording *rec = load(input, pattern, &err);
	struct outfile *file = rec && !check_content(format, rec, &err) ?
				       outfile_open(output, &err) :
				       NULL;

	if (file) {
		format->write(outfile_stream(file), rec);
		recording_for_each_series(rec, series)
			mention_gaps(format, series);
		if (format->needs_profile && rec->profile.limit)
			notice("the profile is incomplete: %s",
			       rec->profile.limit);
		if (format->needs_output && rec->output.left_out_bytes)
			notice("the first %s bytes of the output were not kept",
			       count_text(rec->output.left_out_bytes));
	}
	recording_destroy(rec);
	return !file || outfile_commit(file, &err) ? error_print(&err) :
						     EXIT_SUCCESS;
}

int cmd_export(int argc, char **argv)
{
	const char *output = NULL, *pattern = NULL;
	int format = -1;
	const struct option_row rows[] = {
		{ "format", 'f', .choices = CHOICES(formats),
		  .choice = &format },
		{ "output", 'o', .text = &output },
		{ "series", .text = &pattern },
		{},
	};
	int status = options_parse(argc, argv, rows, OPTIONS_ANYWHERE, help);

	if (status >= 0)
		return status == EXIT_SUCCESS ? print_rest_of_help() : status;
	if (format < 0)
		return usage_error(argv[0], "--format is missing");
	if (argc - optind != 1)
		return usage_error(argv[0], "give exactly one recording");
	if (output && is_same_file(output, argv[optind]) &&
	    (pattern || !formats[format].keeps_everything))
		return usage_error(argv[0], "-o would overwrite the recording");
	return export(&formats[format], argv[optind], pattern, output);
}
