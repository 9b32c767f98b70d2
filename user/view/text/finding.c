// SPDX-License-Identifier: GPL-2.0-only
/* Says in words why two sides differ. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/explanation.h"
#include "base/text.h"
#include "view/text/comparison.h"

struct word track_name(const struct comparison *cmp, const struct track *track)
{
	const struct series_key *key = &track->key;
	static const char *const totals[FIRST_SERIES_TRACK] = {
		"the workload, untraced", "all stores",
		"all alloc_iova and free_iova calls"
	};
	bool name_engine = !cmp->sides[BASE].engine &&
			   strcmp(key->engine, KERNEL_ENGINE) != 0;
	struct word where =
		word_format("%s%s", name_engine ? key->engine : "",
			    name_engine && key->op_id != OP_STORE &&
					    !cmp->sides[BASE].allocator ?
				    " " :
				    "");

	for (int i = 0; i < FIRST_SERIES_TRACK; i++)
		if (track == cmp->tracks[i])
			return word_format("%s", totals[i]);
	if (!cmp->sides[BASE].allocator &&
	    !(name_engine && key->op_id == OP_STORE))
		where = word_format("%s%s", where.text,
				    tree_names[key->tree_id]);
	return word_format("%s%s%s%s%s%s",
			   key->op_id == OP_STORE ? "" : op_names[key->op_id],
			   key->op_id == OP_STORE ? "" : " ",
			   path_names[key->path_id], *where.text ? " (" : "",
			   where.text, *where.text ? ")" : "");
}

static bool any_verdict(const struct comparison *cmp, enum verdict verdict)
{
	for_each_result(cmp, track, metric)
		if (track->results[metric].verdict == verdict)
			return true;
	return false;
}

static bool any_by_layout(const struct comparison *cmp)
{
	for_each_result(cmp, track, metric)
		if (track->results[metric].by_layout)
			return true;
	return false;
}

static struct word events_of(const struct track *track, enum side_name side,
			     double count)
{
	return word_at_least(word_count(llround(count), 0),
			     track->sides[side].partial);
}

/* "Total store time", and what it lacks. */
static struct word name_of_total(const struct comparison *cmp,
				 const struct explanation *why)
{
	const struct track_side *sides =
		cmp->tracks[why->of_stores ? TRACK_STORES : TRACK_IOVA]->sides;
	bool lacks_some = false;

	for (int side = 0; side < NR_SIDES; side++)
		lacks_some |= sides[side].total.left_out > 0 ||
			      sides[side].lost_ratio > 0;
	return word_format("Total %s time%s", why->of_stores ? "store" : "IOVA",
			   lacks_some ? ", as far as it was measured," : "");
}

static void print_speed(FILE *out, const struct comparison *cmp,
			const struct track *track)
{
	enum clock_kind clock = cmp->sides[BASE].clock;
	double base = track_cost(track, BASE), new = track_cost(track, NEW);

	fprintf(out, "%s went from %s to %s%s (%s)",
		track_name(cmp, track).text, word_duration(clock, base).text,
		word_duration(clock, new).text,
		clock == CLOCK_KIND_INSTRUCTIONS ? " instructions" : "",
		word_change(100 * (new / base - 1)).text);
}

static void print_largest_part(FILE *out, const struct comparison *cmp,
			       const struct explanation *why)
{
	const struct track *track = why->blamed[why->largest];
	bool up = why->parts[why->largest] > 0;

	fputs("the largest part is ", out);
	if (why->largest == PART_SPEED) {
		fprintf(out, "%s paths: ", up ? "slower" : "faster");
		print_speed(out, cmp, track);
		return;
	}
	if (why->largest == PART_MIX)
		fputs("a different mix of paths", out);
	else
		fprintf(out, "%s %s", up ? "more" : "fewer",
			why->of_stores ? "stores" : "calls");
	fprintf(out, ": %s went from %s to %s a run",
		track_name(cmp, track).text,
		events_of(track, BASE, track_events(cmp, track, BASE)).text,
		events_of(track, NEW, track_events(cmp, track, NEW)).text);
}

/* Whether the two counts see the same part of what happened. */
static bool counts_are_alike(const struct track *track)
{
	return !isnan(track->results[METRIC_COUNT].p) &&
	       !track->sides[BASE].partial == !track->sides[NEW].partial;
}

/* Returns whether any moved. */
static bool print_by_counts(FILE *out, const struct comparison *cmp)
{
	const double *most = NULL;
	const struct track *moved = NULL;
	size_t alike = 0, unlike = 0;

	for (size_t i = FIRST_SERIES_TRACK; i < cmp->nr_tracks; i++) {
		const struct track *track = cmp->tracks[i];
		const double *counts = track->results[METRIC_COUNT].medians;

		if (!track_is_active(track))
			continue;
		if (!counts_are_alike(track)) {
			unlike++;
			continue;
		}
		alike++;
		if (fabs(counts[NEW] - counts[BASE]) >
		    (most ? fabs(most[NEW] - most[BASE]) : 0)) {
			most = counts;
			moved = track;
		}
	}
	if (moved)
		fprintf(out,
			"; the count that moved most is %s, from %s to %s a run",
			track_name(cmp, moved).text,
			events_of(moved, BASE, most[BASE]).text,
			events_of(moved, NEW, most[NEW]).text);
	else if (!alike)
		fputs("; no count can be compared", out);
	else if (unlike)
		fputs("; of the counts that can be compared, none moved", out);
	else
		fputs("; no count moved", out);
	return moved;
}

static const char *why_no_total(const struct comparison *cmp)
{
	if (!cmp->same_clock)
		return "The clocks differ, so only counts are compared";
	if (!side_saw_events(cmp, BASE))
		return "The base side saw nothing, so total time is not compared";
	if (!side_saw_events(cmp, NEW))
		return "The new side saw nothing, so total time is not compared";
	return "Too few paths were timed on both sides to compare total time";
}

static bool lost_many(const struct comparison *cmp, int total)
{
	return track_is_active(cmp->tracks[total]) &&
	       track_lost_many(cmp->tracks[total]);
}

/* The path of @total whose mean moved most, of those that surely moved. */
static const struct track *surest_mean(const struct comparison *cmp, int total)
{
	const struct track *most = NULL;

	for (size_t i = FIRST_SERIES_TRACK; i < cmp->nr_tracks; i++) {
		const struct track *track = cmp->tracks[i];
		const struct result *mean = &track->results[METRIC_MEAN];

		if (total_of(&track->key) == total &&
		    (mean->verdict == VERDICT_HIGHER ||
		     mean->verdict == VERDICT_LOWER) &&
		    (!most || fabs(mean->change) >
				      fabs(most->results[METRIC_MEAN].change)))
			most = track;
	}
	return most;
}

static void print_loss(FILE *out, const struct comparison *cmp, int total)
{
	const struct track_side *sides = cmp->tracks[total]->sides;
	const struct track *moved = surest_mean(cmp, total);

	fprintf(out, "Too many %s were lost on %s to compare their total time",
		total == TRACK_STORES ? "stores" : "IOVA calls",
		sides[BASE].lost_ratio <= MOST_MISSING ? "the new side" :
		sides[NEW].lost_ratio <= MOST_MISSING  ? "the base side" :
							 "both sides");
	if (moved) {
		fputs("; among those that were timed, ", out);
		print_speed(out, cmp, moved);
	}
	fputc('.', out);
}

static void print_change(FILE *out, const struct comparison *cmp)
{
	struct explanation why;
	bool moved = false;

	if (!explain(cmp, &why)) {
		fputs(why_no_total(cmp), out);
		moved = print_by_counts(out, cmp);
	} else if (fabs(why.parts[why.largest]) < 0.05) {
		fprintf(out, "%s did not change",
			name_of_total(cmp, &why).text);
	} else {
		fprintf(out, "%s changed by %s, and ",
			name_of_total(cmp, &why).text,
			word_change(why.total).text);
		print_largest_part(out, cmp, &why);
		moved = true;
	}
	if (moved && !any_verdict(cmp, VERDICT_HIGHER) &&
	    !any_verdict(cmp, VERDICT_LOWER))
		fputs(cmp->runs_needed ?
			      "; but there are too few runs to be sure of any difference" :
			      "; but no difference stands out from the noise",
		      out);
	fputc('.', out);
}

char *comparison_finding(const struct comparison *cmp)
{
	const char *separator = "";
	struct explanation why;
	char *finding;
	FILE *out;

	if (!side_saw_events(cmp, BASE) && !side_saw_events(cmp, NEW))
		return xstrdup(
			"Neither side saw a store or an IOVA call, so only the untraced runs are compared.");
	out = text_stream(&finding);
	for (int total = TRACK_STORES; total <= TRACK_IOVA; total++) {
		if (!cmp->same_clock || !lost_many(cmp, total))
			continue;
		fputs(separator, out);
		print_loss(out, cmp, total);
		separator = " ";
	}
	if (!*separator || explain(cmp, &why)) {
		fputs(separator, out);
		print_change(out, cmp);
	}
	fclose(out);
	return finding;
}

/* Names the paths that a total time lacks, and returns whether it has any such. */
static bool print_left_out(FILE *out, enum markup markup,
			   const struct comparison *cmp, int total)
{
	const struct track *sum = cmp->tracks[total];
	const char *separator = "";
	struct word shares[NR_SIDES];
	char *paths;
	FILE *list;

	if (sum->sides[BASE].total.left_out + sum->sides[NEW].total.left_out ==
	    0)
		return false;
	list = text_stream(&paths);
	for (size_t i = FIRST_SERIES_TRACK; i < cmp->nr_tracks; i++) {
		const struct track *track = cmp->tracks[i];

		if (total_of(&track->key) != total ||
		    track->sides[BASE].total.left_out +
				    track->sides[NEW].total.left_out ==
			    0)
			continue;
		fprintf(list, "%s%s", separator, track_name(cmp, track).text);
		separator = ", ";
	}
	fclose(list);
	for (int side = 0; side < NR_SIDES; side++) {
		const struct time_total *events = &sum->sides[side].total;

		shares[side] = word_share(llround(events->left_out),
					  llround(events->count));
	}
	markup_paragraph(
		out, markup, true,
		"Total %s time %s %s: too few were timed. They are %s of the base's %s and %s of the new.",
		total == TRACK_STORES ? "store" : "IOVA",
		isnan(sum->results[METRIC_TOTAL].p) ? "would lack" :
						      "leaves out",
		paths, shares[BASE].text,
		total == TRACK_STORES ? "stores" : "calls", shares[NEW].text);
	free(paths);
	return true;
}

static void print_side(FILE *out, enum markup markup,
		       const struct comparison *cmp, enum side_name name)
{
	const struct side *side = &cmp->sides[name];

	markup_paragraph(
		out, markup, true,
		"%s: %s%s%s%s%s, %zu run%s of %s; %s, %s clock",
		name == BASE ? "base" : "new", side->traits[TRAIT_KERNEL],
		side->engine ? ", engine " : "",
		side->engine ? side->engine : "", side->allocator ? ", " : "",
		side->allocator ? tree_names[side->allocator] : "", side->runs,
		side->runs == 1 ? "" : "s", side->traits[TRAIT_WORKLOAD],
		side->traits[TRAIT_SOURCE], side->traits[TRAIT_CLOCK]);
}

void comparison_summary(FILE *out, enum markup markup,
			const struct comparison *cmp)
{
	struct explanation why;
	bool explained = explain(cmp, &why), untimed_stores = false;

	if (explained) {
		struct table table = { out, markup, { -22, 8, -38 }, 0 };
		const char *const names[NR_PARTS] = {
			why.of_stores ? "number of stores" : "number of calls",
			"mix of paths", "speed of paths"
		};

		table_row(&table, "part of the change", "of total", "mostly");
		for (int part = 0; part < NR_PARTS; part++)
			table_row(
				&table, names[part],
				word_change(why.parts[part]).text,
				fabs(why.parts[part]) < 0.05 ?
					"" :
					track_name(cmp, why.blamed[part]).text);
		table_end(&table);
		fputc('\n', out);
	}
	print_side(out, markup, cmp, BASE);
	print_side(out, markup, cmp, NEW);
	if (cmp->same_clock && cmp->sides[BASE].clock != CLOCK_KIND_NATIVE)
		markup_paragraph(out, markup, true, "On this clock, %s.",
				 clock_meanings[cmp->sides[BASE].clock]);
	if (cmp->same_clock) {
		untimed_stores = print_left_out(out, markup, cmp, TRACK_STORES);
		print_left_out(out, markup, cmp, TRACK_IOVA);
	}
	if (untimed_stores && !explained)
		markup_paragraph(
			out, markup, true,
			"The breakpoint and module sources time every path; see 'maplescope doctor'.");
	if (any_by_layout(cmp))
		markup_paragraph(
			out, markup, true,
			"The untraced and the total store time are means over the layouts.");
	for (size_t i = 0; i < cmp->nr_warnings; i++)
		markup_paragraph(out, markup, true, "Warning: %s",
				 cmp->warnings[i]);
	/* More runs do not make up for a loss. */
	if (cmp->runs_needed && !lost_many(cmp, TRACK_STORES) &&
	    !lost_many(cmp, TRACK_IOVA))
		markup_paragraph(
			out, markup, true,
			"Deciding the unsure rows needs %zu runs a side; 3 are enough for a figure that repeats.",
			cmp->runs_needed);
}
