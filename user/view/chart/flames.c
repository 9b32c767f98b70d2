// SPDX-License-Identifier: GPL-2.0-only
/* A flame graph of a recording's stacks, callers on top. */

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "view/chart/plots.h"

#define WIDTH (2 * CHART_WIDTH)
#define MARGIN 10
#define ROW_HEIGHT 17

/* One stack: its callers, the series' function, and the path. */
struct flame {
	const struct culprit *culprit;
	const char *function;
	double weight;
};

static const char *name_at(const struct flame *flame, size_t level)
{
	const struct call_stack *stack = &flame->culprit->stack;

	if (level < stack->depth)
		return stack->frames[stack->depth - 1 - level].function;
	if (level == stack->depth)
		return flame->function;
	return level == stack->depth + 1 ? flame->culprit->key.path : "";
}

/* How many levels two stacks share, up to @most. */
static size_t shared_levels(const struct flame *a, const struct flame *b,
			    size_t most)
{
	size_t level = 0;

	while (level < most && *name_at(a, level) &&
	       !strcmp(name_at(a, level), name_at(b, level)))
		level++;
	return level;
}

static int by_names(const void *a, const void *b)
{
	size_t level = shared_levels(a, b, SIZE_MAX);

	return strcmp(name_at(a, level), name_at(b, level));
}

static void draw_box(struct chart *chart, const struct flame *flame,
		     size_t level, double from, double share)
{
	double box[4] = { MARGIN + from * (WIDTH - 2 * MARGIN),
			  28 + ROW_HEIGHT * (double)level,
			  share * (WIDTH - 2 * MARGIN) - 1, ROW_HEIGHT - 1 };
	const char *name = name_at(flame, level);
	int letters = (int)(box[2] / 7.8);
	const char *label = name;

	if (!*name || box[2] < 0.3)
		return;
	chart_box(chart, level >= flame->culprit->stack.depth, 0.45, box,
		  phrase("%.70s: %.1f%%", name, 100 * share));
	if (letters < (int)strlen(label))
		label = phrase("%.*s..", MAX(letters - 2, 0), name);
	if (letters >= 5)
		chart_text(chart, box[0] + 3, box[1] + 12, "start", label);
}

static void draw_level(struct chart *chart, const struct flame *flames,
		       size_t count, size_t level, double total)
{
	double from = 0;

	for (size_t first = 0, next; first < count; first = next) {
		double weight = flames[first].weight;

		for (next = first + 1;
		     next < count &&
		     shared_levels(&flames[first], &flames[next], level + 1) >
			     level;
		     next++)
			weight += flames[next].weight;
		draw_box(chart, &flames[first], level, from / total,
			 weight / total);
		from += weight;
	}
}

/* The time of a nested call must not be drawn twice. */
static bool is_drawn(const struct series_key *key)
{
	return !includes_nested_calls(key);
}

/* Says how much the graph holds, if it stands for only @shown of the events. */
static const char *title_of(const struct recording *rec, bool by_time,
			    double shown)
{
	const char *title = by_time ? "Kernel stacks, by raw duration" :
				      "Kernel stacks, by number of events";
	bool has_loss = false;
	uint64_t seen = 0;

	recording_for_each_series(rec, series) {
		if (!is_drawn(&series->key))
			continue;
		seen += series->count;
		has_loss |= series->count && coverage_has_loss(rec, series);
	}
	if (shown >= (double)seen && !has_loss)
		return title;
	return phrase("%s: %s of the events seen%s", title,
		      share_text(MIN((uint64_t)fmin(shown, 0x1p63), seen),
				 seen),
		      has_loss ? "; others were lost" : "");
}

void plot_flames(struct canvas *canvas, const struct recording *rec)
{
	const struct details *details = &rec->details;
	struct flame *flames = xcalloc(details->nr_culprits, sizeof(*flames));
	size_t count = 0, levels = 0;
	double total = 0, events = 0, timed = 0;
	bool by_time;

	for_each_in(culprit, details->culprits, details->nr_culprits) {
		const struct series *series =
			recording_find(rec, &culprit->key);

		if (culprit->comm || !series || !is_drawn(&culprit->key))
			continue;
		flames[count++] =
			(struct flame){ culprit, series->function, 0 };
		events += (double)culprit->spent.count;
		timed += (double)culprit->spent.timed;
	}
	by_time = is_nearly_all_timed(timed, events);
	for_each_in(flame, flames, count)
		total += flame->weight =
			(double)(by_time ? flame->culprit->spent.sum_ns :
					   flame->culprit->spent.count);
	for_each_in(flame, flames, count)
		if (flame->weight * WIDTH > 1.3 * total)
			levels = MAX(levels, flame->culprit->stack.depth + 2);
	if (total > 0) {
		struct chart chart = chart_begin(
			canvas, WIDTH, 36 + ROW_HEIGHT * (int)levels,
			title_of(rec, by_time, by_time ? timed : events));

		SORT(flames, count, by_names);
		for (size_t level = 0; level < levels; level++)
			draw_level(&chart, flames, count, level, total);
		chart_end(&chart);
	}
	free(flames);
}
