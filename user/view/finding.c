// SPDX-License-Identifier: GPL-2.0-only
/* Says in words why two sides differ. */

#include <math.h>
#include <string.h>

#include "stats/explanation.h"
#include "util/text.h"
#include "view/comparison.h"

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
			    name_engine && key->op != OP_STORE &&
					    !cmp->sides[BASE].allocator ?
				    " " :
				    "");

	for (int i = 0; i < FIRST_SERIES_TRACK; i++)
		if (track == cmp->tracks[i])
			return word_format("%s", totals[i]);
	if (!cmp->sides[BASE].allocator &&
	    !(name_engine && key->op == OP_STORE))
		where = word_format("%s%s", where.text, tree_names[key->tree]);
	return word_format("%s%s%s%s%s%s",
			   key->op == OP_STORE ? "" : op_names[key->op],
			   key->op == OP_STORE ? "" : " ",
			   path_names[key->path], *where.text ? " (" : "",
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

static void print_largest_part(FILE *out, const struct comparison *cmp,
			       const struct explanation *why)
{
	const struct track *track = why->blamed[why->largest];
	enum clock_kind clock = cmp->sides[BASE].clock;
	bool up = why->parts[why->largest] > 0;
	double base = track_cost(track, BASE), new = track_cost(track, NEW);

	fputs("the largest part is ", out);
	if (why->largest == PART_SPEED) {
		fprintf(out, "%s paths: %s went from %s to %s%s (%s)",
			up ? "slower" : "faster", track_name(cmp, track).text,
			word_duration(clock, base).text,
			word_duration(clock, new).text,
			clock == CLOCK_KIND_INSTRUCTIONS ? " instructions" : "",
			word_change(100 * (new / base - 1)).text);
		return;
	}
	if (why->largest == PART_MIX)
		fputs("a different mix of paths", out);
	else
		fprintf(out, "%s %s", up ? "more" : "fewer",
			why->of_stores ? "stores" : "calls");
	fprintf(out, ": %s went from %s to %s a run",
		track_name(cmp, track).text,
		word_count(llround(track_events(cmp, track, BASE)), 0).text,
		word_count(llround(track_events(cmp, track, NEW)), 0).text);
}

/* Returns whether any moved. */
static bool print_by_counts(FILE *out, const struct comparison *cmp)
{
	const struct track *most = NULL;
	double largest = 0;

	fputs(cmp->same_clock ?
		      "Too few paths were timed on both sides to compare total time" :
		      "The clocks differ, so only counts are compared",
	      out);
	for (size_t i = FIRST_SERIES_TRACK; i < cmp->nr_tracks; i++) {
		const double *counts =
			cmp->tracks[i]->results[METRIC_COUNT].medians;

		if (!cmp->tracks[i]->sides[BASE].partial ==
			    !cmp->tracks[i]->sides[NEW].partial &&
		    fabs(counts[NEW] - counts[BASE]) > largest) {
			largest = fabs(counts[NEW] - counts[BASE]);
			most = cmp->tracks[i];
		}
	}
	if (most)
		fprintf(out,
			"; the count that moved most is %s, from %s to %s a run",
			track_name(cmp, most).text,
			word_count(llround(most->results[METRIC_COUNT]
						   .medians[BASE]),
				   0)
				.text,
			word_count(llround(most->results[METRIC_COUNT]
						   .medians[NEW]),
				   0)
				.text);
	else
		fputs("; no count moved", out);
	return most;
}

char *comparison_finding(const struct comparison *cmp)
{
	struct explanation why;
	bool moved = false;
	char *sentence;
	FILE *out = text_stream(&sentence);

	if (!explain(cmp, &why)) {
		moved = print_by_counts(out, cmp);
	} else if (fabs(why.parts[why.largest]) < 0.05) {
		fprintf(out, "Total %s time did not change",
			why.of_stores ? "store" : "IOVA");
	} else {
		fprintf(out, "Total %s time changed by %s, and ",
			why.of_stores ? "store" : "IOVA",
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
	fclose(out);
	return sentence;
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
	bool explained = explain(cmp, &why);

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
	if (cmp->same_clock && !explained)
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
	if (cmp->runs_needed)
		markup_paragraph(
			out, markup, true,
			"Deciding the unsure rows needs %zu runs a side; 3 are enough for a figure that repeats.",
			cmp->runs_needed);
}
