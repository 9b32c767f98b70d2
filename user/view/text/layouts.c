// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "view/text/layouts.h"
#include "view/text/verdicts.h"
#include "view/words.h"

#define PATHS_SHOWN 3
#define LEAST_SHARE_SHOWN 0.05

/* The commonest paths with their percentages, as in "node66 slot33". */
static const char *mix_of(const struct layout_figures *layout)
{
	bool shown[MAX_PATHS] = {};
	const char *mix = "";

	if (!layout || layout_stores(layout) == 0)
		return "";
	for (int rank = 0; rank < PATHS_SHOWN; rank++) {
		int best = -1;

		for (int path = 0; path < MAX_PATHS; path++)
			if (!shown[path] &&
			    (best < 0 ||
			     layout->paths[path] > layout->paths[best]))
				best = path;
		shown[best] = true;
		if (layout_share(layout, best) < LEAST_SHARE_SHOWN)
			break;
		phrase_append(&mix, " ",
			      phrase("%s%.0f",
				     swept_operation->paths[best].abbreviation,
				     100 * layout_share(layout, best)));
	}
	return layout->caveats.has_loss ? phrase("~%s", mix) : mix;
}

static const char *padding_text(const struct layout_figures *layout)
{
	return layout->padding < 0 ? "mean" :
				     phrase("%lld", (long long)layout->padding);
}

static bool shows_rates(const struct sweep *sweep)
{
	return sweep->metric == METRIC_OWN_RATE;
}

static bool cost_is_unresolved(const struct sweep *sweep,
			       const struct layout_figures *layout)
{
	return layout && sweep->metric == METRIC_TOTAL &&
	       layout->caveats.unresolved;
}

static double figure_of(const struct sweep *sweep,
			const struct layout_figures *layout)
{
	double cost = layout_cost(sweep, layout);

	return shows_rates(sweep) ? metric_cost(sweep->metric, cost) : cost;
}

const char *layout_figure_text(const struct sweep *sweep, enum clock_kind clock,
			       const struct layout_figures *layout)
{
	if (layout && shows_rates(sweep))
		return speed_text(figure_of(sweep, layout));
	return if_unresolved(duration_text(clock, figure_of(sweep, layout)),
			     cost_is_unresolved(sweep, layout));
}

static void print_single_row(struct table *table, enum clock_kind clock,
			     const struct sweep *sweep,
			     const struct layout_figures *layout)
{
	double total_ns = layout->costs[METRIC_TOTAL];

	table_row(table, padding_text(layout),
		  sweep->metric == METRIC_TOTAL ?
			  "-" :
			  layout_figure_text(sweep, clock, layout),
		  at_least(if_unresolved(duration_text(clock, total_ns),
					 layout->caveats.unresolved),
			   layout->caveats.lower_bound && !isnan(total_ns)),
		  mix_of(layout));
}

static void print_single(FILE *out, enum markup markup, enum clock_kind clock,
			 const struct sweep *sweep)
{
	struct table table = { out, markup, { 4, 10, 8, -22 }, 0 };
	struct layout_figures mean = sweep_mean(sweep);

	table_row(&table, "pad", shows_rates(sweep) ? "rate" : "cost", "stores",
		  "mix");
	for_each_layout(sweep, layout)
		print_single_row(&table, clock, sweep, layout);
	print_single_row(&table, clock, sweep, &mean);
	table_end(&table);
}

static void print_paired_row(struct table *table, enum clock_kind clock,
			     const struct sweep *sweep,
			     const struct layout_figures *base,
			     const struct layout_figures *new)
{
	double change =
		100 * (figure_of(sweep, new) / figure_of(sweep, base) - 1);
	bool compared = !cost_is_unresolved(sweep, base) ||
			!cost_is_unresolved(sweep, new);

	table_row(table, padding_text(base),
		  layout_figure_text(sweep, clock, base),
		  layout_figure_text(sweep, clock, new),
		  change_text(compared ? change : NAN), mix_of(base),
		  mix_of(new));
}

static void print_paired(FILE *out, enum markup markup, enum clock_kind clock,
			 const struct sweep *base, const struct sweep *new)
{
	int width = shows_rates(base) ? 9 : 6;
	struct table table = {
		out, markup, { 4, width, width, 7, -21, -21 }, 0
	};
	struct layout_figures base_mean = sweep_mean(base);
	struct layout_figures new_mean = sweep_mean(new);

	table_row(&table, "pad", "base", "new", "change", "base mix",
		  "new mix");
	for_each_layout(base, layout)
		print_paired_row(&table, clock, base, layout,
				 sweep_find(new, layout->padding));
	print_paired_row(&table, clock, base, &base_mean, &new_mean);
	table_end(&table);
}

static void print_caveats(FILE *out, enum markup markup,
			  const struct sweep *base, const struct sweep *new)
{
	struct store_caveats first = sweep_mean(base).caveats,
			     second = sweep_mean(new ?: base).caveats;
	bool shows_total = !new || base->metric == METRIC_TOTAL;

	if (shows_total && (first.lower_bound || second.lower_bound))
		print_paragraph(
			out, markup,
			"The store time leaves out stores that were lost or not timed, and is not given where they are over 1%%.");
	if (shows_total && (first.unresolved || second.unresolved))
		print_paragraph(
			out, markup,
			"A store time with ? rests on net durations within the probe's jitter or the clock's step.");
	if (first.has_loss || second.has_loss)
		print_paragraph(out, markup,
				"A mix with ~ lacks stores that were lost.");
}

void layouts_print(FILE *out, enum markup markup, enum clock_kind clock,
		   const struct sweep *base, const struct sweep *new)
{
	static const char *const figures[NR_METRICS] = {
		[METRIC_OWN_RATE] = "the workload's own rate, untraced, ",
		[METRIC_BENCH_RATE] = "the untraced cost of an operation, ",
		[METRIC_STORE_RATE] =
			"the workload's CPU time per store, without the probes', ",
		[METRIC_CPU] = "the CPU time of an untraced run, ",
		[METRIC_ELAPSED] = "the time of an untraced run, ",
		[METRIC_TOTAL] = "",
	};
	const char *total = "";

	if (!new || base->metric == METRIC_TOTAL)
		total = base->is_for_equal_work ?
				"the total store time for equal work, " :
				"the total store time, ";
	print_paragraph(
		out, markup,
		"By %s: %s%sand the mix of stores to %s in percent (%s clock).",
		base->trees == ADDRESS_SPACES ? "padding VMAs" : "padding",
		figures[base->metric], total,
		base->trees == ADDRESS_SPACES ? "address spaces" :
						"other trees",
		clock_names[clock]);
	print_caveats(out, markup, base, new);
	fputc('\n', out);
	if (new)
		print_paired(out, markup, clock, base, new);
	else
		print_single(out, markup, clock, base);
}
