// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "cmd/verdict.h"
#include "analysis/gate.h"
#include "cmd/cmd.h"
#include "cmd/unequal_work.h"
#include "view/text/comparison.h"

static const struct format {
	const char *name;
	/* Of a format that is always whole. */
	void (*write)(FILE *out, struct comparison *const all[], size_t count);
	enum markup markup; /* of the others */
	bool lacks_warnings; /* so they go to standard error */
} formats[] = {
	{ .name = "text", .markup = MARKUP_MAIL },
	{ .name = "csv", .write = comparisons_csv, .lacks_warnings = true },
	{ .name = "markdown", .markup = MARKUP_MARKDOWN },
	{ .name = "html", .write = comparisons_html },
};

const struct choices verdict_formats = { formats, ARRAY_SIZE(formats),
					 sizeof(*formats) };

/* A base may be in several comparisons, so @said has the warnings given so far. */
static void warn_of_replay(const struct side *side, struct strlist *said)
{
	const size_t skipped = strlen(WARNING_PREFIX);

	for_each_in(note, side->replay_notes.items, side->replay_notes.count) {
		const char *warning;

		if (strncmp(*note, WARNING_PREFIX, skipped) != 0)
			continue;
		warning = phrase("%s on %s: %s",
				 side->conditions[CONDITION_WORKLOAD],
				 side->conditions[CONDITION_KERNEL],
				 *note + skipped);
		if (strlist_has(said, warning))
			continue;
		notice("warning: %s", warning);
		strlist_add(said, warning);
	}
}

void verdict_write(FILE *out, const struct verdict_options *options,
		   struct comparison *const all[], size_t count)
{
	const struct format *format = &formats[options->format];
	AUTO_FREE struct strlist said = {};

	for_each_in(cmp, all, count)
		if (options->threshold >= 0)
			gate_mark(*cmp, options->threshold);
	if (format->write)
		format->write(out, all, count);
	else
		comparisons_print(out, format->markup,
				  options->full ? VERBOSITY_FULL :
						  VERBOSITY_BRIEF,
				  all, count);
	if (!format->lacks_warnings)
		return;
	for_each_in(cmp, all, count) {
		for_each_in(warning, (*cmp)->warnings, (*cmp)->nr_warnings)
			notice("warning: %s", *warning);
		for (int side = 0; side < NR_SIDES; side++)
			warn_of_replay(&(*cmp)->sides[side], &said);
	}
}

int status_without_verdict(double threshold)
{
	return threshold < 0 ? EXIT_FAILURE : EXIT_CANNOT_TELL;
}

/* @rest ends the sentence, with the cause and the remedy. */
static int cannot_tell(double threshold, const char *rest)
{
	notice("cannot tell whether a cost rose by more than %g%%%s", threshold,
	       rest);
	return EXIT_CANNOT_TELL;
}

/* Call it after naming a timing that rose too much. It names the memory if that did too. */
static int fail_on_time(const struct comparison *cmp, double threshold)
{
	const struct item *memory = gate_failed_memory(cmp, threshold);

	if (memory)
		notice("memory also rose by more than %g%%; see %s of %s",
		       threshold, metrics[METRIC_LIVE_BYTES].name,
		       item_name(cmp, memory));
	return EXIT_FAILURE;
}

int verdict_status(const struct comparison *cmp, double threshold)
{
	const struct item *item;
	enum metric metric;

	if (threshold < 0)
		return EXIT_SUCCESS;
	if (new_side_failed_alone(cmp)) {
		notice("the new side failed an allocation that the base did not, which no --fail-above allows");
		return EXIT_FAILURE;
	}
	switch (gate_check(cmp, threshold, &item, &metric)) {
	case GATE_FAILED:
		notice("a cost rose by more than %g%%; see %s of %s%s",
		       threshold, metrics[metric].name, item_name(cmp, item),
		       metrics[metric].is_rate ? ", whose inverse is the cost" :
						 "");
		return metric == METRIC_LIVE_BYTES ?
			       EXIT_FAILURE :
			       fail_on_time(cmp, threshold);
	case GATE_TREE_FAILED:
		notice("a cost rose by more than %g%%; see the CPU time of the maple tree",
		       threshold);
		return fail_on_time(cmp, threshold);
	case GATE_UNSURE:
		return cannot_tell(
			threshold,
			"; give more runs, on one clock that can resolve the durations, and with one exit status");
	case GATE_ARCHITECTURES:
		return cannot_tell(
			threshold,
			", as the runs are of different architectures; record both sides on one");
	case GATE_ONE_LAYOUT:
		return cannot_tell(
			threshold,
			", as single runs of the layouts leave room for that; give 3 runs of each layout, as 'ab --runs 3' does");
	case GATE_DRIFT:
		return cannot_tell(
			threshold,
			", as the machine's speed may have drifted as much; let the sides take turns, as 'ab' does");
	case GATE_WORK_UNKNOWN:
		return cannot_tell(
			threshold,
			", as the sides made different numbers of stores, which may or may not be different work; record with --rate");
	case GATE_NO_EVENTS:
		return cannot_tell(
			threshold,
			", as one side saw no events; check that the workload ran on it");
	case GATE_LOST:
		return cannot_tell(
			threshold,
			", as events were lost; 'maplescope report' says why, and what to record with");
	case GATE_UNTIMED:
		return cannot_tell(
			threshold,
			phrase(", as too few of %s were timed; record with --untraced, or with a source that times every path",
			       item_name(cmp, item)));
	default:
		return EXIT_SUCCESS;
	}
}
