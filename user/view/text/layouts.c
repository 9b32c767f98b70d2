// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "view/text/layouts.h"
#include "view/words.h"

#define PATHS_SHOWN 3
#define LEAST_SHARE_SHOWN 0.05

/* The commonest paths with their percentages, as in "node66 slot33". */
static const char *mix_of(const struct layout_figures *layout)
{
	bool shown[MAX_PATHS] = {};
	const char *mix = "";
	double total = 0;

	for (int path = 0; layout && path < MAX_PATHS; path++)
		total += layout->paths[path];
	if (total == 0)
		return "";
	for (int rank = 0; rank < PATHS_SHOWN; rank++) {
		int best = -1;

		for (int path = 0; path < MAX_PATHS; path++)
			if (!shown[path] &&
			    (best < 0 ||
			     layout->paths[path] > layout->paths[best]))
				best = path;
		shown[best] = true;
		if (layout->paths[best] / total < LEAST_SHARE_SHOWN)
			break;
		phrase_append(&mix, " ",
			      phrase("%s%.0f",
				     swept_operation->paths[best].abbreviation,
				     100 * layout->paths[best] / total));
	}
	return layout->has_loss ? phrase("~%s", mix) : mix;
}

static const char *padding_text(const struct layout_figures *layout)
{
	return layout->padding < 0 ? "mean" :
				     phrase("%lld", (long long)layout->padding);
}

static void print_single_row(struct table *table, enum clock_kind clock,
			     const struct layout_figures *layout)
{
	bool lower_bound = layout->lower_bound && !isnan(layout->total_ns);

	table_row(table, padding_text(layout),
		  duration_text(clock, layout->cost_ns),
		  at_least(if_unresolved(duration_text(clock, layout->total_ns),
					 layout->unresolved),
			   lower_bound),
		  mix_of(layout));
}

static void print_single(FILE *out, enum markup markup, enum clock_kind clock,
			 const struct sweep *sweep)
{
	struct table table = { out, markup, { 4, 8, 8, -22 }, 0 };
	struct layout_figures mean = sweep_mean(sweep);

	table_row(&table, "pad", "cost", "stores", "mix");
	for (size_t i = 0; i < sweep->count; i++)
		print_single_row(&table, clock, &sweep->layouts[i]);
	print_single_row(&table, clock, &mean);
	table_end(&table);
}

static bool cost_is_unresolved(const struct layout_figures *layout)
{
	return layout && isnan(layout->cost_ns) && layout->unresolved;
}

static void print_paired_row(struct table *table, enum clock_kind clock,
			     const struct layout_figures *base,
			     const struct layout_figures *new)
{
	double base_ns = layout_cost(base), new_ns = layout_cost(new);
	bool compared = !cost_is_unresolved(base) || !cost_is_unresolved(new);

	table_row(table, padding_text(base),
		  if_unresolved(duration_text(clock, base_ns),
				cost_is_unresolved(base)),
		  if_unresolved(duration_text(clock, new_ns),
				cost_is_unresolved(new)),
		  change_text(compared ? 100 * (new_ns / base_ns - 1) : NAN),
		  mix_of(base), mix_of(new));
}

static void print_paired(FILE *out, enum markup markup, enum clock_kind clock,
			 const struct sweep *base, const struct sweep *new)
{
	struct table table = { out, markup, { 4, 6, 6, 7, -22, -22 }, 0 };
	struct layout_figures base_mean = sweep_mean(base);
	struct layout_figures new_mean = sweep_mean(new);

	table_row(&table, "pad", "base", "new", "change", "base mix",
		  "new mix");
	for (size_t i = 0; i < base->count; i++)
		print_paired_row(&table, clock, &base->layouts[i],
				 sweep_find(new, base->layouts[i].padding));
	print_paired_row(&table, clock, &base_mean, &new_mean);
	table_end(&table);
}

void layouts_print(FILE *out, enum markup markup, enum clock_kind clock,
		   const struct sweep *base, const struct sweep *new)
{
	struct layout_figures base_mean = sweep_mean(base);
	struct layout_figures new_mean = sweep_mean(new ? new : base);
	bool shows_cost = !new || !isnan(base_mean.cost_ns);
	bool shows_total = !new || isnan(base_mean.cost_ns);
	const char *shown = "";

	if (shows_cost)
		phrase_append(
			&shown, ", ",
			"the untraced cost of an operation (or of the run)");
	if (shows_total)
		phrase_append(&shown, ", ", "the total store time");
	print_paragraph(
		out, markup,
		"By padding VMAs: %s, and the mix of stores to address spaces in percent (%s clock).",
		shown, clock_names[clock]);
	if (shows_total && (base_mean.lower_bound || new_mean.lower_bound))
		print_paragraph(
			out, markup,
			"The store time leaves out stores that were lost or not timed, and is not given where they are over 1%%.");
	if (shows_total && (base_mean.unresolved || new_mean.unresolved))
		print_paragraph(
			out, markup,
			"A store time with ? rests on net durations within the probe's jitter or the clock's step.");
	if (base_mean.has_loss || new_mean.has_loss)
		print_paragraph(out, markup,
				"A mix with ~ lacks stores that were lost.");
	fputc('\n', out);
	if (new)
		print_paired(out, markup, clock, base, new);
	else
		print_single(out, markup, clock, base);
}
