/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef VIEW_CHART_PLOTS_H
#define VIEW_CHART_PLOTS_H

/* The kinds of chart that recordings and comparisons have. */

#include "analysis/figures.h"
#include "analysis/sweep.h"
#include "view/chart/chart.h"

struct curve {
	const char *name;
	const struct hist *hist; /* those that are empty are left out */
};

struct bar_row {
	const char *name, *values[2];
	double sizes[2]; /* signed; the second is NAN for a single bar */
};

void plot_bars(struct canvas *canvas, const char *title,
	       const struct bar_row *rows, size_t count);
/* Sorts @rows, and draws at most @most of them, or no chart if there are none. */
void plot_longest_bars(struct canvas *canvas, const char *title,
		       struct bar_row *rows, size_t count, size_t most);
void plot_distributions(struct canvas *canvas, const char *title,
			const struct curve *curves, size_t count);
void plot_percentiles(struct canvas *canvas, const char *title,
		      const struct curve *curves, size_t count);
/* These two draw nothing if the recording has no intervals, or no stacks. */
void plot_heat(struct canvas *canvas, const struct recording *rec,
	       const struct series_key *group);
void plot_flames(struct canvas *canvas, const struct recording *rec);
void plot_layouts(struct canvas *canvas, const struct sweep *base,
		  const struct sweep *new);

#endif
