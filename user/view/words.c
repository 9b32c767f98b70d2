// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ops/ops.h"
#include "view/words.h"

const char *const clock_meanings[NR_CLOCK_KINDS] = {
	[CLOCK_KIND_NATIVE] = "durations are hardware time",
	[CLOCK_KIND_EMULATED] = "durations are QEMU's, not hardware time",
	[CLOCK_KIND_INSTRUCTIONS] =
		"durations are instruction counts, not time",
};

const char *clock_quantity(enum clock_kind clock)
{
	static const char *const quantities[NR_CLOCK_KINDS] = {
		[CLOCK_KIND_NATIVE] = "time",
		[CLOCK_KIND_EMULATED] = "emulated time",
		[CLOCK_KIND_INSTRUCTIONS] = "instructions",
	};

	return quantities[clock];
}

const char *clock_unit(enum clock_kind clock)
{
	return clock == CLOCK_KIND_INSTRUCTIONS ? "instructions" : "ns";
}

/* To three significant digits and @more. Each of @units is a thousand of the one before. */
static const char *scaled_finely(double value, const char *const units[],
				 int more)
{
	if (fabs(value) < 999.5)
		return phrase("%.*f%s", more, value, *units);
	for (; fabs(value) >= 999.5 && units[1]; units++)
		value /= 1000;
	return phrase("%.*f%s",
		      (fabs(value) < 9.995) + (fabs(value) < 99.95) + more,
		      value, *units);
}

static const char *scaled(double value, const char *const units[])
{
	return scaled_finely(value, units, 0);
}

static const char *const multiples[] = {
	"", "k", "M", "G", "T", "P", "E", NULL
};

const char *fine_duration_text(enum clock_kind clock, double ns,
			       int more_digits)
{
	static const char *const times[] = { "ns", "us", "ms", "s", NULL };

	if (isnan(ns))
		return "-";
	if (clock != CLOCK_KIND_INSTRUCTIONS)
		return scaled_finely(ns, times, more_digits);
	return fabs(ns) < 99999.5 ? phrase("%.*f", more_digits, ns) :
				    scaled_finely(ns, multiples, more_digits);
}

const char *duration_text(enum clock_kind clock, double ns)
{
	return fine_duration_text(clock, ns, 0);
}

const char *clocksource_text(const struct recording *rec)
{
	const char *text = phrase("%s", rec->clocksource ?: "");

	if (rec->clock_step_ns)
		phrase_append(
			&text, ", ",
			phrase("step %s",
			       duration_text(rec->clock,
					     (double)rec->clock_step_ns)));
	return *text ? phrase(" (%s)", text) : "";
}

const char *short_count_text(uint64_t count, int width)
{
	const char *exact = count_text(count);

	return (int)strlen(exact) <= width ? exact :
					     scaled((double)count, multiples);
}

const char *share_text(uint64_t part, uint64_t whole)
{
	double percent = whole ? 100.0 * (double)part / (double)whole : 0;

	if (!whole)
		return "-";
	if (!part || part == whole)
		return phrase("%.0f%%", percent);
	if (percent < 0.05 || percent >= 99.95)
		return percent < 1 ? "<0.1%" : ">99.9%";
	return phrase("%.1f%%", percent);
}

const char *rough_share_text(uint64_t part, uint64_t whole, bool rough)
{
	double percent = whole ? 100.0 * (double)part / (double)whole : 0;

	if (!rough || !whole)
		return share_text(part, whole);
	return phrase("~%.*f%%", part && percent < 9.95, percent);
}

const char *at_least(const char *figure, bool lower_bound)
{
	return lower_bound ? phrase(">=%s", figure) : figure;
}

const char *if_unresolved(const char *figure, bool unresolved)
{
	return unresolved ? phrase("%s?", figure) : figure;
}

const char *resolution_text(const struct recording *rec,
			    const struct series *series)
{
	if (series->jitter_ns > rec->clock_step_ns)
		return phrase("the %s probe's jitter (%s)", series->source,
			      duration_text(rec->clock,
					    (double)series->jitter_ns));
	return phrase("the clock's step (%s)",
		      duration_text(rec->clock, (double)rec->clock_step_ns));
}

const char *events_text(const struct series *series, uint64_t count)
{
	bool partial = series->coverage == COVERAGE_PARTIAL;

	return at_least(short_count_text(count, partial ? 8 : 10), partial);
}

const char *change_text(double percent)
{
	if (!isfinite(percent))
		return "-";
	if (percent >= 999.5)
		return phrase("x%s", scaled(percent / 100 + 1, multiples));
	return phrase(fabs(percent) < 99.95 ? "%+.1f%%" : "%+.0f%%",
		      fabs(percent) < 0.05 ? 0 : percent);
}

const char *percentile_text(enum clock_kind clock, const struct hist *hist,
			    double percent)
{
	return hist->timed ?
		       duration_text(clock,
				     (double)hist_percentile(hist, percent)) :
		       "-";
}

const char *series_name(const struct series_key *key)
{
	return phrase("%s %s %s %s", key->engine, key->op, key->tree,
		      key->path);
}

const char *path_name(const struct series_key *key)
{
	if (operation_named(key->op)->paths_stand_alone)
		return phrase("%s", key->path);
	return phrase("%s %s", key->op, key->path);
}

/* "vma", or "v6_12 other" */
static const char *place_name(const struct series_key *key)
{
	if (!strcmp(key->engine, KERNEL_ENGINE))
		return phrase("%s", key->tree);
	return phrase("%s %s", key->engine, key->tree);
}

const char *path_with_place(const struct series_key *key)
{
	return phrase("%s (%s)", path_name(key), place_name(key));
}

const char *function_with_place(const struct series *series)
{
	const struct series_key *key = &series->key;

	if (strstr(series->function, key->path))
		return phrase("%s (%s)", series->function, place_name(key));
	return phrase("%s (%s, %s)", series->function, place_name(key),
		      key->path);
}

const char *group_title(const struct series_key *key)
{
	const struct op_tree *tree =
		op_tree_named(operation_named(key->op), key->tree);
	const char *title = tree->title ?:
					  phrase("%s (%s)", key->op, key->tree);

	if (!strcmp(key->engine, KERNEL_ENGINE))
		return title;
	return phrase("%s in engine %s", tree->title_in_engine ?: title,
		      key->engine);
}

/* Calls whose outcome was missed come first. What no row has comes last. */
static size_t listing_position(const struct series_key *key)
{
	const struct operation *op = operation_named(key->op);
	const struct op_path *path = op_path_named(op, key->path);
	size_t row = 0, within = MAX_PATHS;

	while (operations[row] && operations[row] != op)
		row++;
	if (op->unknown_means_missed && !strcmp(key->path, UNKNOWN_PATH))
		within = 0;
	else if (path->name)
		within = 1 + path - op->paths;
	return row * (MAX_PATHS + 1) + within;
}

struct listed {
	size_t position;
	const char *name;
};

static int by_position(const void *first, const void *second)
{
	const struct listed *a = first, *b = second;

	return COMPARE(a->position, b->position) ?: strcmp(a->name, b->name);
}

const char *list_series(const struct recording *rec, series_namer *name_of,
			const void *context)
{
	struct listed *all = xcalloc(rec->nr_series, sizeof(*all));
	const char *list = "";
	size_t count = 0;

	recording_for_each_series(rec, series) {
		const char *name = name_of(rec, series, context);

		if (name)
			all[count++] =
				(struct listed){ listing_position(&series->key),
						 name };
	}
	SORT(all, count, by_position);
	for (size_t i = 0; i < count; i++)
		phrase_append_once(&list, ", ", all[i].name);
	free(all);
	return list;
}

void append_sentences(const char **text, const char *more)
{
	if (*more)
		phrase_append(text, " ", more);
}
